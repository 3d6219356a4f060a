; An old object is given the only reference to a young one. No frame leads to that, and a minor
; collection doesn't search the old space, so the write barrier must remember the field.
; It prints 42.
; explore with: --collector=generational

declare ptr addrspace(1) @rw_alloc(i64, i64)
declare void @rw_collect()
declare void @rw_print_i64(i64) "gc-leaf-function"

define void @fill(ptr addrspace(1) %holder) gc "statepoint-example" {
entry:
  %young = call ptr addrspace(1) @rw_alloc(i64 0, i64 8)
  store i64 42, ptr addrspace(1) %young
  store ptr addrspace(1) %young, ptr addrspace(1) %holder
  ret void
}

define i32 @main() gc "statepoint-example" {
entry:
  %holder = call ptr addrspace(1) @rw_alloc(i64 1, i64 0)
  call void @rw_collect() ; %holder survives, and so is old.
  call void @fill(ptr addrspace(1) %holder)
  call void @rw_collect()
  %kept = load ptr addrspace(1), ptr addrspace(1) %holder
  %answer = load i64, ptr addrspace(1) %kept
  call void @rw_print_i64(i64 %answer)
  ret i32 0
}
