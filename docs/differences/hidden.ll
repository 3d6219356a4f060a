; The reference crosses the collection as an integer, which no compiler can relocate.
; The program is wrong. Look for a message that says where.

declare ptr addrspace(1) @rw_alloc(i64, i64)
declare void @rw_collect()

define i32 @main() gc "statepoint-example" {
  %box = call ptr addrspace(1) @rw_alloc(i64 0, i64 8)
  %bits = ptrtoint ptr addrspace(1) %box to i64
  call void @rw_collect()
  %again = inttoptr i64 %bits to ptr addrspace(1)
  store i64 42, ptr addrspace(1) %again
  ret i32 0
}
