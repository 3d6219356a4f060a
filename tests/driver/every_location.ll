; For `rootwalk stackmap`: llc gives this a location of each kind and role, and two records that are
; not a statepoint's.
declare void @callee()
declare token @llvm.experimental.gc.statepoint.p0(i64, i32, ptr, i32, i32, ...)
declare ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token, i32, i32)
declare void @llvm.experimental.stackmap(i64, i32, ...)

define ptr addrspace(1) @roots(ptr addrspace(1) %base, ptr addrspace(1) %derived, i32 %n) gc "statepoint-example" {
  %cell = alloca ptr addrspace(1)
  %token = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(
      i64 7, i32 0, ptr elementtype(void ()) @callee, i32 0, i32 0, i32 0, i32 0)
      ["deopt"(i32 %n, i64 -1, i64 4294967296),
       "gc-live"(ptr addrspace(1) %base, ptr addrspace(1) %derived, ptr %cell)]
  %moved = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %token, i32 0, i32 1)
  ret ptr addrspace(1) %moved
}

define void @plain(i64 %n) {
  call void (i64, i32, ...) @llvm.experimental.stackmap(i64 8, i32 0, i64 %n)
  call void (i64, i32, ptr, i32, ...) @llvm.experimental.patchpoint.void(i64 9, i32 8, ptr null, i32 0)
  ret void
}
