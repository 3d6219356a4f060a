; One virtual register may be both a scalar and a lane of a vector.
declare void @collect()

define ptr addrspace(1) @f(ptr addrspace(1) %object, i1 %which, ptr %out) gc "statepoint-example" {
entry:
  %half = insertelement <2 x ptr addrspace(1)> zeroinitializer, ptr addrspace(1) %object, i32 1
  %both = insertelement <2 x ptr addrspace(1)> %half, ptr addrspace(1) %object, i32 0
  %token = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 2882400000, i32 0, ptr elementtype(void ()) @collect, i32 0, i32 0, i32 0, i32 0) [ "gc-live"(ptr addrspace(1) %object, <2 x ptr addrspace(1)> %both) ]
  %object.relocated = call coldcc ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %token, i32 0, i32 0) ; (%object, %object)
  %both.relocated = call coldcc <2 x ptr addrspace(1)> @llvm.experimental.gc.relocate.v2p1(token %token, i32 1, i32 1) ; (%both, %both)
  br i1 %which, label %other, label %join

other:
  br label %join

join:
  %same = phi ptr addrspace(1) [ %object.relocated, %entry ], [ %object.relocated, %other ]
  %token2 = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 2882400000, i32 0, ptr elementtype(void ()) @collect, i32 0, i32 0, i32 0, i32 0) [ "gc-live"(ptr addrspace(1) %object.relocated, <2 x ptr addrspace(1)> %both.relocated, ptr addrspace(1) %same) ]
  %object.relocated2 = call coldcc ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %token2, i32 0, i32 0) ; (%object.relocated, %object.relocated)
  %both.relocated2 = call coldcc <2 x ptr addrspace(1)> @llvm.experimental.gc.relocate.v2p1(token %token2, i32 1, i32 1) ; (%both.relocated, %both.relocated)
  %same.relocated = call coldcc ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %token2, i32 2, i32 2) ; (%same, %same)
  store <2 x ptr addrspace(1)> %both.relocated2, ptr %out, align 16
  store ptr addrspace(1) %object.relocated2, ptr %out, align 8
  ret ptr addrspace(1) %same.relocated
}

declare <2 x ptr addrspace(1)> @llvm.experimental.gc.relocate.v2p1(token, i32, i32)
declare ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token, i32, i32)
declare token @llvm.experimental.gc.statepoint.p0(i64, i32, ptr, i32, i32, ...)
