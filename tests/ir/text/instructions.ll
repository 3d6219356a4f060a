; Every instruction, with the flags, attributes and metadata that are kept and some that are not.
declare noalias nonnull ptr @make(i8 noundef signext, ptr nocapture readonly align 8 dereferenceable(16), ...) #0
declare fastcc void @fill(ptr sret({ i64, i64 }), ptr byval([4 x i32])) argmemonly writeonly
declare i32 @__gxx_personality_v0(...)

define internal range(i32 0, 9) i32 @scalars(i32, i32 %7, float %f, ptr %p) unnamed_addr #1 align 32 {
  %9 = add nuw nsw i32 %0, %7
  sdiv exact i32 %9, 4
  %"10" = or disjoint i32 %10, 1
  %wide = zext nneg i32 %"10" to i65
  %neg = fneg fast float %f
  %less = fcmp nnan ult float %neg, 1.5
  %same = icmp samesign ult i65 %wide, 3
  %pick = select i1 %less, i1 %same, i1 false, !prof !5
  %cells = alloca i64, i32 %0, align 16
  %cell = alloca { i64, i64 }
  %old = load atomic volatile i32, ptr %p syncscope("singlethread") acquire, align 4, !tbaa !0, !nontemporal !{i32 1}
  %fixed = load i64, ptr %p, !invariant.load !{}
  store atomic i32 %old, ptr %p seq_cst, align 4
  fence release
  %field = getelementptr inbounds nuw { i64, i64 }, ptr %cell, i64 0, i32 1
  %made = tail call ptr (i8, ptr, ...) @make(i8 signext 1, ptr %field, double 2.0) "statepoint-id"="7"
  call fastcc void @fill(ptr sret({ i64, i64 }) %cell, ptr byval([4 x i32]) %p) #2
  %small = call i32 @llvm.smax(i32 %0, i32 1)
  %large = call i64 @llvm.smax(i64 %fixed, i64 1)
  %rounded = call i64 @llvm.lround.i64.f32(float %f)
  %known = call i1 @llvm.is.constant.i32(i32 %0)
  %most = call i64 @llvm.objectsize.i64.p0(ptr %p, i1 false, i1 true, i1 false)
  call void @llvm.assume(i1 true) [ "align"(ptr %p, i64 8) ]
  switch i32 %0, label %"the end" [ i32 1, label %loop
                                    i32 2, label %loop ]
loop:
  %i = phi i32 [ 0, %8 ], [ 0, %8 ], [ %next, %loop ]
  %next = freeze i32 %i
  br i1 %pick, label %loop, label %"the end", !llvm.loop !6
"the end":
  ret i32 %9
dead:
  %itself = add i32 %itself, %next
  unreachable
}

define { i8, [2 x i32] } @wholes(<4 x i32> %v, ptr addrspace(1) %p) personality ptr @__gxx_personality_v0 {
  %lane = extractelement <4 x i32> %v, i64 1
  %with = insertelement <4 x i32> %v, i32 %lane, i32 0
  %half = shufflevector <4 x i32> %with, <4 x i32> poison, <2 x i32> <i32 7, i32 poison>
  %addresses = getelementptr i8, ptr addrspace(1) %p, <2 x i32> %half
  %whole = insertvalue { i8, [2 x i32] } undef, i32 %lane, 1, 0
  %part = extractvalue { i8, [2 x i32] } %whole, 1
  invoke addrspace(1) void %p() [ "deopt"() ] to label %done unwind label %pad
done:
  ret { i8, [2 x i32] } %whole
pad:
  %exception = landingpad { ptr, i32 } cleanup catch ptr null filter [0 x ptr] zeroinitializer
  resume { ptr, i32 } %exception
}

attributes #0 = { nounwind memory(read, argmem: readwrite, errnomem: none) allocsize(0) "gc-leaf-function" }
attributes #1 = { uwtable(sync) vscale_range(1,16) "target-cpu"="x86-64" }
attributes #2 = { cold "deopt-lowering"="live-in" "statepoint-num-patch-bytes"="16" }

!0 = !{!1, !1, i64 0}
!1 = !{!"int", !2, i64 0}
!2 = !{!"root"}
!5 = !{!"branch_weights", i32 1, i32 9}
!6 = distinct !{!6}
