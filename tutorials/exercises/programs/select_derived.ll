; A choice between a base and a pointer into another object.
define void @either(ptr addrspace(1) %a, ptr addrspace(1) %b, i1 %first) gc "statepoint-example" {
  %field = getelementptr i64, ptr addrspace(1) %b, i64 1
  %chosen = select i1 %first, ptr addrspace(1) %a, ptr addrspace(1) %field
  call void @rw_collect()
  call void @show(ptr addrspace(1) %chosen)
  ret void
}

define i32 @main() gc "statepoint-example" {
  %a = call ptr addrspace(1) @box(i64 10)
  %gap = call ptr addrspace(1) @box(i64 0)
  %b = call ptr addrspace(1) @box(i64 20)
  call void @show(ptr addrspace(1) %gap)  ; Once it dies, %a and %b move by different distances.
  call void @either(ptr addrspace(1) %a, ptr addrspace(1) %b, i1 false)
  call void @either(ptr addrspace(1) %a, ptr addrspace(1) %b, i1 true)
  ret i32 0
}
