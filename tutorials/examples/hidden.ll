; A reference is tagged as an integer, carried across a collection, and untagged. This is wrong.

declare ptr addrspace(1) @rw_alloc(i64, i64)
declare void @rw_collect()
declare void @rw_print_i64(i64) "gc-leaf-function"

define i32 @main() gc "statepoint-example" {
entry:
  %box = call ptr addrspace(1) @rw_alloc(i64 0, i64 8)
  store i64 42, ptr addrspace(1) %box
  %bits = ptrtoint ptr addrspace(1) %box to i64
  %tagged = or i64 %bits, 1
  call void @rw_collect()
  %untagged = and i64 %tagged, -2
  %again = inttoptr i64 %untagged to ptr addrspace(1)
  %value = load i64, ptr addrspace(1) %again
  call void @rw_print_i64(i64 %value)
  ret i32 0
}
