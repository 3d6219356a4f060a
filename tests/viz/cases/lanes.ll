; show: --stage=bases
; show: --stage=stackmap
; One lane is followed back through a shuffle, and the whole vector is relocated.
declare void @collect()

define <2 x ptr addrspace(1)> @swap(<2 x ptr addrspace(1)> %pair, ptr addrspace(1) %object) gc "statepoint-example" {
  %field = getelementptr i8, ptr addrspace(1) %object, i64 8
  %mixed = insertelement <2 x ptr addrspace(1)> %pair, ptr addrspace(1) %field, i32 1
  %swapped = shufflevector <2 x ptr addrspace(1)> %mixed, <2 x ptr addrspace(1)> poison, <2 x i32> <i32 1, i32 0>
  %first = extractelement <2 x ptr addrspace(1)> %swapped, i32 0
  call void @collect()
  store i64 0, ptr addrspace(1) %first
  ret <2 x ptr addrspace(1)> %pair
}
