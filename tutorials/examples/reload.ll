; A field is written, and read back after a call that writes nothing the program can see.

declare ptr addrspace(1) @rw_alloc(i64, i64)
declare void @rw_collect()
declare void @rw_print_i64(i64) "gc-leaf-function"

define ptr addrspace(1) @adopt(ptr addrspace(1) %parent, ptr addrspace(1) %child) gc "statepoint-example" {
entry:
  store ptr addrspace(1) %child, ptr addrspace(1) %parent
  call void @rw_collect()
  %again = load ptr addrspace(1), ptr addrspace(1) %parent
  ret ptr addrspace(1) %again
}

define i32 @main() gc "statepoint-example" {
entry:
  %parent = call ptr addrspace(1) @rw_alloc(i64 1, i64 0)
  %child = call ptr addrspace(1) @rw_alloc(i64 0, i64 8)
  store i64 42, ptr addrspace(1) %child
  %again = call ptr addrspace(1) @adopt(ptr addrspace(1) %parent, ptr addrspace(1) %child)
  %value = load i64, ptr addrspace(1) %again
  call void @rw_print_i64(i64 %value)
  ret i32 0
}
