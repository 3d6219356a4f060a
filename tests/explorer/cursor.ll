; %cursor points into %array across two collections, and %array's field leads to %leaf.
declare ptr addrspace(1) @rw_alloc(i64, i64)
declare void @rw_collect()
declare void @rw_print_i64(i64) "gc-leaf-function"

define i32 @main(i32 %count) gc "statepoint-example" {
entry:
  %leaf = call ptr addrspace(1) @rw_alloc(i64 0, i64 8)
  %array = call ptr addrspace(1) @rw_alloc(i64 1, i64 32)
  store ptr addrspace(1) %leaf, ptr addrspace(1) %array
  %cursor = getelementptr i64, ptr addrspace(1) %array, i32 %count
  store i64 42, ptr addrspace(1) %cursor
  call void @rw_collect()
  call void @rw_collect()
  %answer = load i64, ptr addrspace(1) %cursor
  call void @rw_print_i64(i64 %answer)
  ret i32 0
}
