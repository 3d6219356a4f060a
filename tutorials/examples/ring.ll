; Two objects that point at each other, and a third that is garbage. Prints 1 if the ring is whole.

declare ptr addrspace(1) @rw_alloc(i64, i64)
declare void @rw_collect()
declare void @rw_print_i64(i64) "gc-leaf-function"

define i32 @main() gc "statepoint-example" {
entry:
  %a = call ptr addrspace(1) @rw_alloc(i64 1, i64 0)
  %garbage = call ptr addrspace(1) @rw_alloc(i64 1, i64 0)
  %b = call ptr addrspace(1) @rw_alloc(i64 1, i64 0)
  store ptr addrspace(1) %b, ptr addrspace(1) %a
  store ptr addrspace(1) %a, ptr addrspace(1) %b
  call void @rw_collect()
  %there = load ptr addrspace(1), ptr addrspace(1) %a
  %back = load ptr addrspace(1), ptr addrspace(1) %there
  %whole = icmp eq ptr addrspace(1) %back, %a
  %answer = zext i1 %whole to i64
  call void @rw_print_i64(i64 %answer)
  ret i32 0
}
