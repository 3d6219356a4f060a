; show: --stage=rewritten
; show: --stage=slots --function=cells
; show: --stage=machine --function=cells
; show: --stage=stackmap
; explain: --function=lanes --value=both
; Stack cells at several offsets of one slot, and a vector whose lanes share a slot.
declare void @collect()
declare void @fill(ptr) "gc-leaf-function"

define i8 @cells(ptr addrspace(1) %object) gc "statepoint-example" {
  %pair = alloca [2 x ptr addrspace(1)]
  %scratch = alloca i64
  %field = getelementptr i8, ptr addrspace(1) %object, i64 8
  call void @fill(ptr %pair)
  call void @collect() [ "deopt"(ptr %scratch, i64 99999999999) ]
  %byte = load i8, ptr addrspace(1) %field
  ret i8 %byte
}

define void @lanes(ptr %place) gc "statepoint-example" {
  %both = load <2 x ptr addrspace(1)>, ptr %place
  call void @collect()
  store <2 x ptr addrspace(1)> %both, ptr %place
  ret void
}
