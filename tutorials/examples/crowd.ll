; Functions that give the register allocator something to decide. It prints 121.

declare ptr addrspace(1) @rw_alloc(i64, i64)
declare void @rw_collect()
declare void @rw_print_i64(i64) "gc-leaf-function"

define i64 @crowd(ptr addrspace(1) %box, i64 %a, i64 %b, i64 %c, i64 %d, i64 %e, i64 %f) gc "statepoint-example" {
entry:
  call void @rw_collect()
  %ab = add i64 %a, %b
  %abc = add i64 %ab, %c
  %abcd = add i64 %abc, %d
  %abcde = add i64 %abcd, %e
  %all = add i64 %abcde, %f
  %value = load i64, ptr addrspace(1) %box
  %sum = add i64 %all, %value
  ret i64 %sum
}

define i64 @share(ptr addrspace(1) %box, i64 %total, i64 %people) gc "statepoint-example" {
entry:
  %each = udiv i64 %total, %people
  call void @rw_collect()
  %bonus = load i64, ptr addrspace(1) %box
  %paid = xor i64 %each, %bonus
  ret i64 %paid
}

define i32 @main() gc "statepoint-example" {
entry:
  %box = call ptr addrspace(1) @rw_alloc(i64 0, i64 8)
  store i64 100, ptr addrspace(1) %box
  %sum = call i64 @crowd(ptr addrspace(1) %box, i64 1, i64 2, i64 3, i64 4, i64 5, i64 6)
  call void @rw_print_i64(i64 %sum)
  ret i32 0
}
