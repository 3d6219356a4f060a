; show: --stage=asm --passes=none
; Two stale pointers may be compared. So %a has no home, where the collector would update it.

declare void @collect()

define ptr addrspace(1) @compare(ptr addrspace(1) %a, ptr addrspace(1) %b) gc "statepoint-example" {
  %token = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(
      i64 1, i32 0, ptr elementtype(void ()) @collect, i32 0, i32 0, i32 0, i32 0) [ "gc-live"(ptr addrspace(1) %a) ]
  %new = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %token, i32 0, i32 0)
  %same = icmp eq ptr addrspace(1) %a, %b
  %result = select i1 %same, ptr addrspace(1) %new, ptr addrspace(1) null
  ret ptr addrspace(1) %result
}
