; One variable chooses the lane to write and, after a collection, the lane to read. So the base of
; what is read is %b, though the vector also holds %a.

declare ptr addrspace(1) @rw_alloc(i64, i64)
declare void @rw_collect()
declare void @rw_print_i64(i64) "gc-leaf-function"

define void @pick(ptr addrspace(1) %a, ptr addrspace(1) %b, i64 %i) gc "statepoint-example" {
  %field = getelementptr i64, ptr addrspace(1) %b, i64 1
  %half = insertelement <2 x ptr addrspace(1)> poison, ptr addrspace(1) %a, i64 0
  %both = insertelement <2 x ptr addrspace(1)> %half, ptr addrspace(1) %a, i64 1
  %last = insertelement <2 x ptr addrspace(1)> %both, ptr addrspace(1) %field, i64 %i
  call void @rw_collect()
  %lane = extractelement <2 x ptr addrspace(1)> %last, i64 %i
  call void @rw_collect()
  %value = load i64, ptr addrspace(1) %lane
  call void @rw_print_i64(i64 %value)
  ret void
}

define i32 @main() gc "statepoint-example" {
  %a = call ptr addrspace(1) @rw_alloc(i64 0, i64 16)
  %b = call ptr addrspace(1) @rw_alloc(i64 0, i64 16)
  %field = getelementptr i64, ptr addrspace(1) %b, i64 1
  store i64 20, ptr addrspace(1) %field
  call void @pick(ptr addrspace(1) %a, ptr addrspace(1) %b, i64 0)
  call void @pick(ptr addrspace(1) %a, ptr addrspace(1) %b, i64 1)
  ret i32 0
}
