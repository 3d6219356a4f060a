; One virtual register may be both a scalar and a lane of a vector.
declare void @collect()
declare token @llvm.experimental.gc.statepoint.p0(i64, i32, ptr, i32, i32, ...)
declare ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token, i32, i32)
declare <2 x ptr addrspace(1)> @llvm.experimental.gc.relocate.v2p1(token, i32, i32)

define ptr addrspace(1) @f(ptr addrspace(1) %object, ptr %out) gc "statepoint-example" {
entry:
  %half = insertelement <2 x ptr addrspace(1)> zeroinitializer, ptr addrspace(1) %object, i32 1
  %both = insertelement <2 x ptr addrspace(1)> %half, ptr addrspace(1) %object, i32 0
  %token = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 0, i32 0, ptr elementtype(void ()) @collect, i32 0, i32 0, i32 0, i32 0) [ "gc-live"(ptr addrspace(1) %object, <2 x ptr addrspace(1)> %both) ]
  %new = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %token, i32 0, i32 0)
  %lanes = call <2 x ptr addrspace(1)> @llvm.experimental.gc.relocate.v2p1(token %token, i32 1, i32 1)
  br label %done
done:
  store <2 x ptr addrspace(1)> %lanes, ptr %out
  ret ptr addrspace(1) %new
}
