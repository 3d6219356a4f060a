; Roots: duplicates, a derived pointer whose base is not relocated, a vector, a cell, and an invoke.

declare void @work()
declare i32 @personality(...)

define ptr addrspace(1) @by_hand(ptr addrspace(1) %base, i64 %offset, <2 x ptr addrspace(1)> %pair) gc "statepoint-example" {
  %cell = alloca ptr addrspace(1)
  %derived = getelementptr i8, ptr addrspace(1) %base, i64 %offset
  %token = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(
      i64 1, i32 0, ptr elementtype(void ()) @work, i32 0, i32 0, i32 0, i32 0)
      [ "gc-live"(ptr addrspace(1) %base, ptr addrspace(1) %derived, ptr addrspace(1) %derived,
                  <2 x ptr addrspace(1)> %pair, ptr %cell, ptr addrspace(1) undef) ]
  %once = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %token, i32 0, i32 1)
  %twice = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %token, i32 0, i32 2)
  %lanes = call <2 x ptr addrspace(1)> @llvm.experimental.gc.relocate.v2p1(token %token, i32 3, i32 3)
  %undefined = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %token, i32 5, i32 5)
  store <2 x ptr addrspace(1)> %lanes, ptr addrspace(1) %once
  store ptr addrspace(1) %twice, ptr %cell
  call void @work() "gc-leaf-function" [ "deopt"(ptr addrspace(1) %undefined) ]
  ret ptr addrspace(1) null
}

define ptr addrspace(1) @both_edges(ptr addrspace(1) %a, ptr addrspace(1) %b) gc "statepoint-example" personality ptr @personality {
  invoke void @work() to label %returned unwind label %thrown
returned:
  ret ptr addrspace(1) %a
thrown:
  %pad = landingpad token cleanup
  ret ptr addrspace(1) %b
}
