; A stale reference may be offset, and compared with null or with another stale one.
declare void @collect()
declare token @llvm.experimental.gc.statepoint.p0(i64, i32, ptr, i32, i32, ...)
declare ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token, i32, i32)

define i1 @f(ptr addrspace(1) %a, ptr addrspace(1) %b, i64 %offset) gc "statepoint-example" {
  %token = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 0, i32 0, ptr elementtype(void ()) @collect, i32 0, i32 0, i32 0, i32 0) [ "gc-live"() ]
  %field = getelementptr i8, ptr addrspace(1) %a, i64 %offset
  %same = icmp eq ptr addrspace(1) %field, %b
  %is_null = icmp eq ptr addrspace(1) %b, null
  %either = or i1 %same, %is_null
  ret i1 %either
}
