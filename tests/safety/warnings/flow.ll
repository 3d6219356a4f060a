; Mistakes that pass through an intrinsic on their way, as they might through an instruction.
declare void @rw_collect()
declare void @keep(ptr addrspace(1))
declare ptr addrspace(1) @llvm.ptrmask.p1.i64(ptr addrspace(1), i64)
declare ptr addrspace(1) @llvm.experimental.gc.get.pointer.base.p1.p1(ptr addrspace(1))
declare i64 @llvm.umin.i64(i64, i64)
declare i64 @llvm.fshl.i64(i64, i64, i64)
declare token @llvm.experimental.gc.statepoint.p0(i64, i32, ptr, i32, i32, ...)
declare ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token, i32, i32)

define ptr addrspace(1) @masked_interior(ptr addrspace(1) %obj) gc "statepoint-example" {
  %field = getelementptr i8, ptr addrspace(1) %obj, i64 19
  %word = call ptr addrspace(1) @llvm.ptrmask.p1.i64(ptr addrspace(1) %field, i64 -8)
  ret ptr addrspace(1) %word
}

define ptr addrspace(1) @mask_that_leaves_the_offset(ptr addrspace(1) %obj) gc "statepoint-example" {
  %half = getelementptr i8, ptr addrspace(1) %obj, i64 4
  %even = call ptr addrspace(1) @llvm.ptrmask.p1.i64(ptr addrspace(1) %half, i64 -2)
  ret ptr addrspace(1) %even
}

define void @masked_frame_address() gc "statepoint-example" {
  %raw = alloca i64
  %cast = addrspacecast ptr %raw to ptr addrspace(1)
  %masked = call ptr addrspace(1) @llvm.ptrmask.p1.i64(ptr addrspace(1) %cast, i64 -8)
  call void @keep(ptr addrspace(1) %masked)
  call void @keep(ptr addrspace(1) %masked)
  ret void
}

define void @offset_from_a_queried_base(ptr addrspace(1) %obj) gc "statepoint-example" {
  %base = call ptr addrspace(1) @llvm.experimental.gc.get.pointer.base.p1.p1(ptr addrspace(1) %obj)
  %inside = getelementptr i8, ptr addrspace(1) %base, i64 8
  %t = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(
      i64 0, i32 0, ptr elementtype(void ()) @rw_collect, i32 0, i32 0, i32 0, i32 0) [ "gc-live"(ptr addrspace(1) %inside) ]
  %moved = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %t, i32 0, i32 0)
  ret void
}

define ptr addrspace(1) @clamped_and_rotated(ptr addrspace(1) %obj, i64 %limit) gc "statepoint-example" {
  %bits = ptrtoint ptr addrspace(1) %obj to i64
  %clamped = call i64 @llvm.umin.i64(i64 %bits, i64 %limit)
  %rotated = call i64 @llvm.fshl.i64(i64 %clamped, i64 %clamped, i64 16)
  call void @rw_collect()
  %restored = call i64 @llvm.fshl.i64(i64 %rotated, i64 %rotated, i64 48)
  %back = inttoptr i64 %restored to ptr addrspace(1)
  ret ptr addrspace(1) %back
}
