; The lane that is read is the one that was written last.
define void @lanes(ptr addrspace(1) %a, ptr addrspace(1) %b) gc "statepoint-example" {
  %field = getelementptr i64, ptr addrspace(1) %b, i64 1
  %half = insertelement <2 x ptr addrspace(1)> poison, ptr addrspace(1) %a, i64 0
  %both = insertelement <2 x ptr addrspace(1)> %half, ptr addrspace(1) %field, i64 1
  %lane = extractelement <2 x ptr addrspace(1)> %both, i64 1
  call void @rw_collect()
  call void @show(ptr addrspace(1) %lane)
  ret void
}

define i32 @main() gc "statepoint-example" {
  %a = call ptr addrspace(1) @box(i64 10)
  %b = call ptr addrspace(1) @box(i64 20)
  call void @lanes(ptr addrspace(1) %a, ptr addrspace(1) %b)
  ret i32 0
}
