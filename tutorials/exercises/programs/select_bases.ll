; A choice between two bases is a base.
define void @either(ptr addrspace(1) %a, ptr addrspace(1) %b, i1 %first) gc "statepoint-example" {
  %chosen = select i1 %first, ptr addrspace(1) %a, ptr addrspace(1) %b
  call void @rw_collect()
  call void @show(ptr addrspace(1) %chosen)
  ret void
}

define i32 @main() gc "statepoint-example" {
  %a = call ptr addrspace(1) @box(i64 10)
  %b = call ptr addrspace(1) @box(i64 20)
  call void @either(ptr addrspace(1) %a, ptr addrspace(1) %b, i1 false)
  ret i32 0
}
