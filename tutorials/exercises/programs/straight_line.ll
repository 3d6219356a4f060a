; Two references, which are born and die at different calls.
define i32 @main() gc "statepoint-example" {
  %a = call ptr addrspace(1) @box(i64 10)
  %b = call ptr addrspace(1) @box(i64 20)
  call void @rw_collect()
  call void @show(ptr addrspace(1) %a)
  call void @rw_collect()
  call void @show(ptr addrspace(1) %b)
  call void @rw_collect()
  ret i32 0
}
