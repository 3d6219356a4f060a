; %box is made from an integer, and used after a statepoint that doesn't relocate it.
; Look for whether the safepoint verifier objects.

declare void @rw_collect()

define i64 @read(i64 %bits) gc "statepoint-example" {
  %box = inttoptr i64 %bits to ptr addrspace(1)
  call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(
      i64 0, i32 0, ptr elementtype(void ()) @rw_collect, i32 0, i32 0, i32 0, i32 0)
  %value = load i64, ptr addrspace(1) %box
  ret i64 %value
}
