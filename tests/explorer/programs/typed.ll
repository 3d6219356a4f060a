; With typed pointers, as clang 14 writes them, the root is a cast of the call's result.
declare i8 addrspace(1)* @rw_alloc(i64, i64)
declare void @rw_collect()

define i32 @main() gc "statepoint-example" {
  %call = call i8 addrspace(1)* @rw_alloc(i64 0, i64 8)
  %number = bitcast i8 addrspace(1)* %call to i32 addrspace(1)*
  call void @rw_collect()
  %value = load i32, i32 addrspace(1)* %number
  ret i32 %value
}
