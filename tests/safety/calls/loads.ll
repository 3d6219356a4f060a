; A load named %gone... must be forwarded, and no other.
@a = global i64 0
@b = global i64 0
@rw_poll_requested = external global i8
declare ptr addrspace(1) @rw_alloc(i64, i64)
declare void @rw_safepoint()
declare void @anything()
declare void @reads() memory(read)
declare void @fills(ptr) memory(argmem: write)
declare void @borrows(ptr nocapture)
declare void @keeps(ptr)
declare ptr @llvm.objc.retain(ptr)
declare void @llvm.memcpy.p1.p1.i64(ptr addrspace(1), ptr addrspace(1), i64, i1)
declare token @llvm.experimental.gc.statepoint.p0(i64, i32, ptr, i32, i32, ...)
declare ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token, i32, i32)

define void @objects(ptr %p, ptr noalias %own) gc "statepoint-example" {
  %first = load i64, ptr @a
  store i64 1, ptr @b
  store i64 1, ptr %own
  call void @fills(ptr @b)
  call ptr @llvm.objc.retain(ptr %p)
  %gone = load i64, ptr @a
  store i64 1, ptr %p
  %kept = load i64, ptr @a
  %kept.volatile = load volatile i64, ptr @a
  fence acquire
  %kept.fenced = load i64, ptr @a
  ret void
}

define void @offsets(ptr addrspace(1) %p) gc "statepoint-example" {
  %field = getelementptr i8, ptr addrspace(1) %p, i64 8
  %inside = getelementptr i8, ptr addrspace(1) %p, i64 15
  store i64 1, ptr addrspace(1) %field
  store i64 2, ptr addrspace(1) %p
  call void @llvm.memcpy.p1.p1.i64(ptr addrspace(1) %p, ptr addrspace(1) %field, i64 8, i1 false)
  %gone = load i64, ptr addrspace(1) %field
  store i8 3, ptr addrspace(1) %inside
  %kept = load i64, ptr addrspace(1) %field
  ret void
}

define void @chain(ptr addrspace(1) %p) gc "statepoint-example" {
  %child = load ptr addrspace(1), ptr addrspace(1) %p
  %value = load i64, ptr addrspace(1) %child
  %new = call ptr addrspace(1) @rw_alloc(i64 0, i64 8)
  %gone = load ptr addrspace(1), ptr addrspace(1) %p
  %gone.too = load i64, ptr addrspace(1) %gone
  ret void
}

define void @escapes() gc "statepoint-example" {
  %local = alloca i64
  call void @borrows(ptr %local)
  store i64 1, ptr %local
  call void @anything()
  %gone = load i64, ptr %local
  call void @borrows(ptr %local)
  %kept = load i64, ptr %local
  call void @keeps(ptr %local)
  store i64 1, ptr %local
  call void @anything()
  %kept.too = load i64, ptr %local
  ret void
}

define void @escapes_on_an_earlier_trip() gc "statepoint-example" {
entry:
  %local = alloca i64
  br label %loop
loop:
  store i64 1, ptr %local
  call void @anything()
  %kept = load i64, ptr %local
  call void @keeps(ptr %local)
  br label %loop
}

define void @paths(i1 %c) gc "statepoint-example" {
entry:
  store i64 1, ptr @a
  br i1 %c, label %side, label %join
side:
  store i64 2, ptr @b
  br label %join
join:
  %gone = load i64, ptr @a
  %kept.not_dominated = load i64, ptr @b
  br label %loop
loop:
  %kept = load i64, ptr @a
  store i64 3, ptr @a
  br label %loop
}

define void @metadata(ptr %p, ptr %q) gc "statepoint-example" {
  store i32 1, ptr %p
  store i32 2, ptr %q, !tbaa !4
  %gone.typed = load i32, ptr %p, !tbaa !3
  store i32 2, ptr %q, !tbaa !6
  %kept.same_spelling = load i32, ptr %p, !tbaa !3
  store i32 2, ptr %q, !noalias !{!8}
  %gone.scoped = load i32, ptr %p, !alias.scope !{!8}
  store i32 2, ptr %q, !noalias !{!8}
  %kept.second_scope = load i32, ptr %p, !alias.scope !{!8, !9}
  call void @anything()
  %gone.invariant = load i32, ptr %p, !invariant.load !{}
  store i32 2, ptr %q, !tbaa !11
  %kept.cyclic = load i32, ptr %p, !tbaa !3
  ret void
}

; The same code, before and after the rewrite.
define void @across_a_call(ptr %slot, ptr addrspace(1) %obj) gc "statepoint-example" {
  store ptr addrspace(1) %obj, ptr %slot
  call void @reads()
  %gone = load ptr addrspace(1), ptr %slot
  ret void
}

define void @across_a_statepoint(ptr %slot, ptr addrspace(1) %obj) gc "statepoint-example" {
  store ptr addrspace(1) %obj, ptr %slot
  %t = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(
      i64 0, i32 0, ptr elementtype(void ()) @reads, i32 0, i32 0, i32 0, i32 0)
  %kept = load ptr addrspace(1), ptr %slot
  ret void
}

define void @without_a_strategy(ptr %slot, ptr addrspace(1) %obj) {
  store ptr addrspace(1) %obj, ptr %slot
  call void @reads()
  %kept = load ptr addrspace(1), ptr %slot
  ret void
}

define void @copied_as_an_integer(ptr addrspace(1) %from) gc "statepoint-example" {
  %first = load i64, ptr addrspace(1) %from
  %new = call ptr addrspace(1) @rw_alloc(i64 1, i64 0)
  %kept = load i64, ptr addrspace(1) %from
  store i64 %kept, ptr addrspace(1) %new
  ret void
}

define void @poll_flag() gc "statepoint-example" {
  store i8 1, ptr @rw_poll_requested
  call void @rw_safepoint()
  %kept = load i8, ptr @rw_poll_requested
  ret void
}

; A reference may be in disguise as a plain pointer too, and pass through casts and intrinsics.
declare i64 @llvm.expect.i64(i64, i64)

define ptr addrspace(1) @cast_to_a_reference(ptr addrspace(1) %from) gc "statepoint-example" {
  %first = load ptr, ptr addrspace(1) %from
  %new = call ptr addrspace(1) @rw_alloc(i64 1, i64 0)
  %kept = load ptr, ptr addrspace(1) %from
  %obj = addrspacecast ptr %kept to ptr addrspace(1)
  ret ptr addrspace(1) %obj
}

define void @copied_through_a_cast(ptr addrspace(1) %from) gc "statepoint-example" {
  %first = load ptr, ptr addrspace(1) %from
  %new = call ptr addrspace(1) @rw_alloc(i64 1, i64 0)
  %kept = load ptr, ptr addrspace(1) %from
  %bits = ptrtoint ptr %kept to i64
  store i64 %bits, ptr addrspace(1) %new
  ret void
}

define void @copied_through_an_intrinsic(ptr addrspace(1) %from) gc "statepoint-example" {
  %first = load i64, ptr addrspace(1) %from
  %new = call ptr addrspace(1) @rw_alloc(i64 1, i64 0)
  %kept = load i64, ptr addrspace(1) %from
  %same = call i64 @llvm.expect.i64(i64 %kept, i64 0)
  store i64 %same, ptr addrspace(1) %new
  ret void
}

; An index only chooses a lane, so it is no copy of anything.
define void @used_as_an_index(ptr addrspace(1) %from, <2 x i64> %vector) gc "statepoint-example" {
  %first = load i64, ptr addrspace(1) %from
  %new = call ptr addrspace(1) @rw_alloc(i64 0, i64 8)
  %gone = load i64, ptr addrspace(1) %from
  %lane = extractelement <2 x i64> %vector, i64 %gone
  store i64 %lane, ptr addrspace(1) %new
  ret void
}

; A marker has no result for its argument to escape in.
declare void @llvm.prefetch.p0(ptr, i32, i32, i32)

define void @prefetched() gc "statepoint-example" {
  %local = alloca i64
  call void @llvm.prefetch.p0(ptr %local, i32 0, i32 3, i32 1)
  store i64 1, ptr %local
  call void @anything()
  %gone = load i64, ptr %local
  ret void
}

!0 = !{!"root"}
!1 = !{!"int", !0, i64 0}
!2 = !{!"enum", !0, i64 0}
!3 = !{!1, !1, i64 0}
!4 = !{!2, !2, i64 0}
!5 = !{!"int", !0, i64 0}
!6 = !{!5, !5, i64 0}
!7 = distinct !{!7}
!8 = distinct !{!8, !7}
!9 = distinct !{!9, !7}
!10 = !{!"own parent", !10, i64 0}
!11 = !{!10, !10, i64 0}
