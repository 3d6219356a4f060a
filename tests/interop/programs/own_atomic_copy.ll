; A runtime's own routine for an element-atomic copy gets bases and offsets, and may collect.
; out: 8 42
declare void @rw_print_i64(i64)
declare void @rw_collect()
declare ptr addrspace(1) @rw_alloc(i64, i64)

define void @__llvm_memcpy_element_unordered_atomic_safepoint_8(
    ptr addrspace(1) %to, i64 %to.offset, ptr addrspace(1) %from, i64 %from.offset, i64 %bytes)
    gc "statepoint-example" {
  call void @rw_collect()
  call void @rw_print_i64(i64 %to.offset)
  %source = getelementptr i8, ptr addrspace(1) %from, i64 %from.offset
  %target = getelementptr i8, ptr addrspace(1) %to, i64 %to.offset
  %word = load i64, ptr addrspace(1) %source
  store i64 %word, ptr addrspace(1) %target
  ret void
}

define i32 @main() gc "statepoint-example" {
  %pair = call ptr addrspace(1) @rw_alloc(i64 0, i64 16)
  store i64 42, ptr addrspace(1) %pair
  %second = getelementptr i8, ptr addrspace(1) %pair, i64 8
  call void @llvm.memcpy.element.unordered.atomic.p1.p1.i32(
      ptr addrspace(1) align 8 %second, ptr addrspace(1) align 8 %pair, i32 8, i32 8)
  %copy = load i64, ptr addrspace(1) %second
  call void @rw_print_i64(i64 %copy)
  ret i32 0
}
