; The element-atomic copies need no symbol of LLVM's runtime.
declare void @rw_print_i64(i64)
declare ptr addrspace(1) @rw_alloc(i64, i64)

define i32 @main(i32 %argc) gc "statepoint-example" {
  %from = call ptr addrspace(1) @rw_alloc(i64 0, i64 256)
  %to = call ptr addrspace(1) @rw_alloc(i64 0, i64 256)
  %size = mul i32 %argc, 248
  %next = getelementptr i8, ptr addrspace(1) %to, i64 8
  call void @llvm.memset.element.unordered.atomic.p1.i32(ptr addrspace(1) align 8 %from, i8 1, i32 %size, i32 8)
  store i64 7, ptr addrspace(1) %from
  call void @llvm.memcpy.element.unordered.atomic.p1.p1.i32(ptr addrspace(1) align 8 %to, ptr addrspace(1) align 8 %from, i32 %size, i32 8) [ "deopt"(i32 1) ]
  call void @llvm.memmove.element.unordered.atomic.p1.p1.i64(ptr addrspace(1) align 8 %next, ptr addrspace(1) align 8 %to, i64 16, i32 8)
  %moved = load i64, ptr addrspace(1) %next
  call void @rw_print_i64(i64 %moved)
  %last = getelementptr i8, ptr addrspace(1) %to, i64 240
  %filled = load i64, ptr addrspace(1) %last
  call void @rw_print_i64(i64 %filled)
  ret i32 0
}
