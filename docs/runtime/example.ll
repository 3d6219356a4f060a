declare ptr addrspace(1) @rw_alloc(i64, i64)
declare void @rw_print_i64(i64) "gc-leaf-function"

@list = global ptr addrspace(1) null

define i32 @main() uwtable gc "statepoint-example" {
  %node = call ptr addrspace(1) @rw_alloc(i64 1, i64 8)  ; A pointer field, then a number.
  %number = getelementptr i64, ptr addrspace(1) %node, i64 1
  store i64 42, ptr addrspace(1) %number
  store ptr addrspace(1) %node, ptr @list

  %next = call ptr addrspace(1) @rw_alloc(i64 1, i64 8)  ; This may move %node.
  store ptr addrspace(1) %next, ptr addrspace(1) %node
  %value = load i64, ptr addrspace(1) %number
  call void @rw_print_i64(i64 %value)
  ret i32 0
}
