; An ordinary program with one root. Look at the flags of the section .llvm_stackmaps, and for
; whether it survives the linker's --gc-sections. Should print 42.

declare ptr addrspace(1) @rw_alloc(i64, i64)
declare void @rw_collect()
declare void @rw_print_i64(i64) "gc-leaf-function"

define i32 @main() gc "statepoint-example" {
  %box = call ptr addrspace(1) @rw_alloc(i64 0, i64 8)
  store i64 42, ptr addrspace(1) %box
  call void @rw_collect()
  %value = load i64, ptr addrspace(1) %box
  call void @rw_print_i64(i64 %value)
  ret i32 0
}
