; A leaf call with deopt state lies between two statepoints. It must not take the slot where the
; second statepoint expects to find %box already.
; llc-22: the deopt value overwrites the slot, and the collector is handed it as a root

declare ptr addrspace(1) @rw_alloc(i64, i64)
declare void @rw_collect()
declare void @rw_print_i64(i64) "gc-leaf-function"

define i32 @main(i32 %count) gc "statepoint-example" {
  %box = call ptr addrspace(1) @rw_alloc(i64 0, i64 8)
  store i64 42, ptr addrspace(1) %box
  %state = zext i32 %count to i64
  call void @rw_collect()
  call void @rw_print_i64(i64 1) [ "deopt"(i64 %state) ]
  call void @rw_collect()
  %value = load i64, ptr addrspace(1) %box
  call void @rw_print_i64(i64 %value)
  ret i32 0
}
