; None of these holds once objects move. `nonnull` and the alignment still do.
define i64 @promises(ptr addrspace(1) noalias nonnull dereferenceable(8) %obj) nofree nosync memory(read) gc "statepoint-example" {
  %start = call ptr @llvm.invariant.start.p1(i64 8, ptr addrspace(1) %obj)
  %fresh = call noalias align 8 dereferenceable(16) ptr addrspace(1) @make() memory(none)
  %x = load i64, ptr addrspace(1) %obj, !invariant.load !0, !tbaa !1
  %y = load i64, ptr addrspace(1) %fresh, !tbaa !2
  ; Tags that have a size keep the flag one place further on.
  %sized_immutable = load i64, ptr addrspace(1) %fresh, !tbaa !5
  %sized = load i64, ptr addrspace(1) %fresh, !tbaa !6
  ret i64 %x
}

declare ptr @llvm.invariant.start.p1(i64, ptr addrspace(1))

!0 = !{}
!1 = !{!3, !3, i64 0, i64 1}
!2 = !{!3, !3, i64 0}
!3 = !{!"long", !4, i64 0}
!4 = !{!"root"}
!5 = !{!7, !7, i64 0, i64 8, i64 1}
!6 = !{!7, !7, i64 0, i64 8}
!7 = !{!4, i64 8, !"long"}

declare ptr addrspace(1) @make()
