; What is made only from constants never goes stale.
declare void @collect()
declare token @llvm.experimental.gc.statepoint.p0(i64, i32, ptr, i32, i32, ...)
declare ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token, i32, i32)

define ptr addrspace(1) @f(i1 %which, i64 %offset) gc "statepoint-example" {
entry:
  %past_null = getelementptr i8, ptr addrspace(1) null, i64 %offset
  br i1 %which, label %other, label %join
other:
  br label %join
join:
  %either = phi ptr addrspace(1) [ %past_null, %entry ], [ null, %other ]
  %token = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 0, i32 0, ptr elementtype(void ()) @collect, i32 0, i32 0, i32 0, i32 0) [ "gc-live"() ]
  ret ptr addrspace(1) %either
}
