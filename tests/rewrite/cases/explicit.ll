; The statepoint stays as written. The later call needs the base of the derived pointer that it
; relocated, so that is relocated too.
define i64 @mixed(ptr addrspace(1) %obj, i64 %i) gc "statepoint-example" {
  %element = getelementptr i64, ptr addrspace(1) %obj, i64 %i
  %token = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 1, i32 0, ptr elementtype(void ()) @collect, i32 0, i32 0, i32 0, i32 0) [ "gc-live"(ptr addrspace(1) %obj, ptr addrspace(1) %element) ]
  %moved = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %token, i32 0, i32 1)
  call void @collect()
  %x = load i64, ptr addrspace(1) %moved
  ret i64 %x
}

declare token @llvm.experimental.gc.statepoint.p0(i64, i32, ptr, i32, i32, ...)
declare ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token, i32, i32)
declare void @collect()
