; The only reference to the box is in %slot, whose address is taken, so it can't be promoted.
; Look for whether the collection updates it. Should print 42.

declare ptr addrspace(1) @rw_alloc(i64, i64)
declare void @rw_collect()
declare void @rw_print_i64(i64) "gc-leaf-function"

define void @fill(ptr %slot) gc "statepoint-example" {
  %box = call ptr addrspace(1) @rw_alloc(i64 0, i64 8)
  store i64 42, ptr addrspace(1) %box
  store ptr addrspace(1) %box, ptr %slot
  ret void
}

define i32 @main() gc "statepoint-example" {
  %slot = alloca ptr addrspace(1)
  call void @fill(ptr %slot)
  call void @rw_collect()
  %box = load ptr addrspace(1), ptr %slot
  %value = load i64, ptr addrspace(1) %box
  call void @rw_print_i64(i64 %value)
  ret i32 0
}
