; References in places whose type is i64.
; options: --numbers=1:1 --for=llvm
@variable = global i64 0
@count = global i64 0
declare ptr addrspace(1) @rw_alloc(i64, i64)
declare void @rw_collect()

; Right under rootwalk, which promotes the slot.
define ptr addrspace(1) @local(ptr addrspace(1) %value) gc "statepoint-example" {
  %slot = alloca i64
  store ptr addrspace(1) %value, ptr %slot
  call void @rw_collect()
  %again = load ptr addrspace(1), ptr %slot
  ret ptr addrspace(1) %again
}

; @variable may be given an object, and @count only a number.
define ptr addrspace(1) @main(i1 %is_big, ptr addrspace(1) %number) gc "statepoint-example" {
  %box = call ptr addrspace(1) @rw_alloc(i64 0, i64 8)
  %value = select i1 %is_big, ptr addrspace(1) %box, ptr addrspace(1) inttoptr (i64 1 to ptr addrspace(1))
  store ptr addrspace(1) %value, ptr @variable
  store ptr addrspace(1) %number, ptr @count
  call void @rw_collect()
  %bits = load i64, ptr @variable
  %old = inttoptr i64 %bits to ptr addrspace(1)
  %same = load ptr addrspace(1), ptr @count
  %either = select i1 %is_big, ptr addrspace(1) %old, ptr addrspace(1) %same
  ret ptr addrspace(1) %either
}
