; error: may be stale
declare void @collect()
declare token @llvm.experimental.gc.statepoint.p0(i64, i32, ptr, i32, i32, ...)
declare ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token, i32, i32)

define ptr addrspace(1) @f(ptr addrspace(1) %object, i1 %collects, i64 %offset) gc "statepoint-example" {
entry:
  br i1 %collects, label %slow, label %join
slow:
  %token = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 0, i32 0, ptr elementtype(void ()) @collect, i32 0, i32 0, i32 0, i32 0) [ "gc-live"() ]
  %field = getelementptr i8, ptr addrspace(1) %object, i64 %offset
  br label %join
join:
  %either = phi ptr addrspace(1) [ %object, %entry ], [ %field, %slow ]
  ret ptr addrspace(1) %either
}
