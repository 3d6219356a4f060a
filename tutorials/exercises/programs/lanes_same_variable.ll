; The variable that chooses the lane to write also chooses the one to read.
define void @lanes(ptr addrspace(1) %b, i64 %i) gc "statepoint-example" {
  %field = getelementptr i64, ptr addrspace(1) %b, i64 1
  %half = insertelement <2 x ptr addrspace(1)> poison, ptr addrspace(1) %b, i64 0
  %both = insertelement <2 x ptr addrspace(1)> %half, ptr addrspace(1) %field, i64 1
  %last = insertelement <2 x ptr addrspace(1)> %both, ptr addrspace(1) %field, i64 %i
  %lane = extractelement <2 x ptr addrspace(1)> %last, i64 %i
  call void @rw_collect()
  call void @show(ptr addrspace(1) %lane)
  ret void
}

define i32 @main() gc "statepoint-example" {
  %b = call ptr addrspace(1) @box(i64 20)
  call void @lanes(ptr addrspace(1) %b, i64 0)
  ret i32 0
}
