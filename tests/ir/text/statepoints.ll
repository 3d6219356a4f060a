; Today's statepoints, on both edges of an invoke. The landing pad is printed as a token.
declare zeroext i1 @ask(i8 signext)
declare void @collect()

define ptr addrspace(1) @f(ptr addrspace(1) %p, <2 x ptr addrspace(1)> %v) gc "statepoint-example" personality ptr null {
entry:
  %q = getelementptr i8, ptr addrspace(1) %p, i64 8
  %t = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 -1, i32 16, ptr elementtype(i1 (i8)) @ask, i32 1, i32 1, i8 signext 5, i32 0, i32 0) [ "gc-live"(ptr addrspace(1) %p, ptr addrspace(1) %q, <2 x ptr addrspace(1)> %v), "gc-transition"(i32 1), "deopt"(i64 2) ]
  %answer = call zeroext i1 @llvm.experimental.gc.result.i1(token %t)
  %q1 = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %t, i32 0, i32 1)
  %v1 = call <2 x ptr addrspace(1)> @llvm.experimental.gc.relocate.v2p1(token %t, i32 2, i32 2)
  br label %call
pad:
  %landed = landingpad { ptr, i32 } cleanup
  %q3 = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1({ ptr, i32 } %landed, i32 0, i32 0)
  ret ptr addrspace(1) %q3
call:
  %u = invoke token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 0, i32 0, ptr elementtype(void ()) @collect, i32 0, i32 0, i32 0, i32 0) [ "gc-live"(ptr addrspace(1) %q1) ] to label %done unwind label %pad
done:
  %q2 = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %u, i32 0, i32 0)
  ret ptr addrspace(1) %q2
dead:
  %lost = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token poison, i32 3, i32 4)
  ret ptr addrspace(1) %lost
}
