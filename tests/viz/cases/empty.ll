; show: --stage=stackmap --function=spin --passes=rewrite-statepoints,place-safepoints
; show: --stage=slots --function=spin --passes=rewrite-statepoints,place-safepoints
; show: --stage=stackmap --function=spin
; show: --stage=stackmap --function=forward
; show: --stage=relocations --function=guarded --passes=none
; explain: --function=spin --value=flag --passes=place-safepoints,rewrite-statepoints
; Each function gives its own reason for having nothing to show. A poll has no source line.
declare void @collect()

define private void @gc.safepoint_poll() {
  call void @collect()
  ret void
}

define void @spin(ptr addrspace(1) %flag) gc "statepoint-example" {
entry:
  br label %waiting

waiting:
  %set = load volatile i1, ptr addrspace(1) %flag
  br i1 %set, label %done, label %waiting

done:
  ret void
}

define void @forward() gc "statepoint-example" {
  musttail call void @collect()
  ret void
}

define i8 @guarded(ptr addrspace(1) %p) gc "statepoint-example" {
  call void @collect() [ "deopt"(i32 1) ]
  %byte = load i8, ptr addrspace(1) %p
  ret i8 %byte
}
