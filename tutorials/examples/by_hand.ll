; A statepoint written by hand, with one mistake.

declare void @rw_collect()

define i64 @read(ptr addrspace(1) %box) gc "statepoint-example" {
entry:
  %token = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(
      i64 7, i32 0, ptr elementtype(void ()) @rw_collect, i32 0, i32 0, i32 0, i32 0)
      [ "gc-live"(ptr addrspace(1) %box) ]
  %moved = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %token, i32 0, i32 0)
  %value = load i64, ptr addrspace(1) %box
  ret i64 %value
}
