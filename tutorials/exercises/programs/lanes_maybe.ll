; A write to a variable lane may have replaced the lane that is read.
define void @lanes(ptr addrspace(1) %a, ptr addrspace(1) %b, i64 %i) gc "statepoint-example" {
  %field = getelementptr i64, ptr addrspace(1) %b, i64 1
  %half = insertelement <2 x ptr addrspace(1)> poison, ptr addrspace(1) %a, i64 0
  %both = insertelement <2 x ptr addrspace(1)> %half, ptr addrspace(1) %field, i64 1
  %last = insertelement <2 x ptr addrspace(1)> %both, ptr addrspace(1) %b, i64 %i
  %lane = extractelement <2 x ptr addrspace(1)> %last, i64 0
  call void @rw_collect()
  call void @show(ptr addrspace(1) %lane)
  ret void
}

define i32 @main() gc "statepoint-example" {
  %a = call ptr addrspace(1) @box(i64 10)
  %gap = call ptr addrspace(1) @box(i64 0)
  %b = call ptr addrspace(1) @box(i64 20)
  call void @show(ptr addrspace(1) %gap)  ; Once it dies, %a and %b move by different distances.
  call void @lanes(ptr addrspace(1) %a, ptr addrspace(1) %b, i64 0)
  call void @lanes(ptr addrspace(1) %a, ptr addrspace(1) %b, i64 1)
  ret i32 0
}
