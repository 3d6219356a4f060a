; %box stays in one slot for both collections. Between them, a leaf call spills a deopt value.
; Look for whether it takes that slot. Should print 1 and 42.

declare ptr addrspace(1) @rw_alloc(i64, i64)
declare void @rw_collect()
declare void @rw_print_i64(i64) "gc-leaf-function"

define i32 @main(i32 %argc) gc "statepoint-example" {
  %box = call ptr addrspace(1) @rw_alloc(i64 0, i64 8)
  store i64 42, ptr addrspace(1) %box
  call void @rw_collect()
  %one = sext i32 %argc to i64
  call void @rw_print_i64(i64 %one) [ "deopt"(i64 %one) ]
  call void @rw_collect()
  %value = load i64, ptr addrspace(1) %box
  call void @rw_print_i64(i64 %value)
  ret i32 0
}
