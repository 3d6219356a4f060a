; @leaf promises not to collect, so @main has no record for the call.
; Look for whether @leaf is given a poll all the same. Should print 42.
; passes: place-safepoints

declare ptr addrspace(1) @rw_alloc(i64, i64)
declare void @rw_print_i64(i64) "gc-leaf-function"
declare void @rw_safepoint()

define void @gc.safepoint_poll() {
  call void @rw_safepoint()
  ret void
}

define void @leaf() "gc-leaf-function" gc "statepoint-example" {
  ret void
}

define i32 @main() gc "statepoint-example" {
  %box = call ptr addrspace(1) @rw_alloc(i64 0, i64 8)
  store i64 42, ptr addrspace(1) %box
  call void @leaf()
  %value = load i64, ptr addrspace(1) %box
  call void @rw_print_i64(i64 %value)
  ret i32 0
}
