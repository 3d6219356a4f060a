; The box is held only by a global, which nobody has registered. It should print 42.

@kept = global ptr addrspace(1) null

declare ptr addrspace(1) @rw_alloc(i64, i64)
declare void @rw_collect()
declare void @rw_print_i64(i64) "gc-leaf-function"

define i32 @main() gc "statepoint-example" {
entry:
  %box = call ptr addrspace(1) @rw_alloc(i64 0, i64 8)
  store i64 42, ptr addrspace(1) %box
  store ptr addrspace(1) %box, ptr @kept
  call void @rw_collect()
  %again = load ptr addrspace(1), ptr @kept
  %value = load i64, ptr addrspace(1) %again
  call void @rw_print_i64(i64 %value)
  ret i32 0
}
