; %word is %byte rounded down, and points eight bytes into the object.
; Look for whether its base is %object or %word itself. Should print 42.

declare ptr addrspace(1) @rw_alloc(i64, i64)
declare void @rw_collect()
declare void @rw_print_i64(i64) "gc-leaf-function"

define i32 @main() gc "statepoint-example" {
  %object = call ptr addrspace(1) @rw_alloc(i64 0, i64 16)
  %byte = getelementptr i8, ptr addrspace(1) %object, i64 11
  %word = call ptr addrspace(1) @llvm.ptrmask.p1.i64(ptr addrspace(1) %byte, i64 -8)
  store i64 42, ptr addrspace(1) %word
  call void @rw_collect()
  %value = load i64, ptr addrspace(1) %word
  call void @rw_print_i64(i64 %value)
  ret i32 0
}
