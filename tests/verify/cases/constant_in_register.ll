; The call's argument is a constant, made in rdi. The flag 2 says that the deopt value is needed
; only as the call begins.
declare void @collect(i64)
declare token @llvm.experimental.gc.statepoint.p0(i64, i32, ptr, i32, i32, ...)
declare ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token, i32, i32)

define ptr addrspace(1) @f(ptr addrspace(1) %p) gc "statepoint-example" {
  %token = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 0, i32 0, ptr elementtype(void (i64)) @collect, i32 1, i32 2, i64 7, i32 0, i32 0) ["deopt"(ptr addrspace(1) %p), "gc-live"(ptr addrspace(1) %p)]
  %moved = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %token, i32 0, i32 0)
  ret ptr addrspace(1) %moved
}
