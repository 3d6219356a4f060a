; The module has a function of its own that collects, and has the name and type of one in the C
; library. Look for whether the call to it is a statepoint. Should print 42.

declare ptr addrspace(1) @rw_alloc(i64, i64)
declare void @rw_collect()
declare void @rw_print_i64(i64) "gc-leaf-function"

define internal i64 @labs(i64 %n) gc "statepoint-example" {
  call void @rw_collect()
  ret i64 %n
}

define i32 @main() gc "statepoint-example" {
  %box = call ptr addrspace(1) @rw_alloc(i64 0, i64 8)
  store i64 42, ptr addrspace(1) %box
  call i64 @labs(i64 0)
  %value = load i64, ptr addrspace(1) %box
  call void @rw_print_i64(i64 %value)
  ret i32 0
}
