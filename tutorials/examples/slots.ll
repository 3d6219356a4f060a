; References that are live across more than one safepoint.

declare ptr addrspace(1) @rw_alloc(i64, i64)
declare void @rw_collect()
declare void @rw_print_i64(i64) "gc-leaf-function"

define i64 @thrice(ptr addrspace(1) %a, ptr addrspace(1) %b) gc "statepoint-example" {
entry:
  call void @rw_collect()
  call void @rw_collect()
  %x = load i64, ptr addrspace(1) %a
  call void @rw_collect()
  %y = load i64, ptr addrspace(1) %b
  %sum = add i64 %x, %y
  ret i64 %sum
}

define i64 @looping(ptr addrspace(1) %box, i64 %count) gc "statepoint-example" {
entry:
  br label %loop

loop:
  %left = phi i64 [ %count, %entry ], [ %fewer, %loop ]
  call void @rw_collect()
  %fewer = sub i64 %left, 1
  %again = icmp ne i64 %fewer, 0
  br i1 %again, label %loop, label %done

done:
  %value = load i64, ptr addrspace(1) %box
  ret i64 %value
}

define i32 @main() gc "statepoint-example" {
entry:
  %a = call ptr addrspace(1) @rw_alloc(i64 0, i64 8)
  store i64 1, ptr addrspace(1) %a
  %b = call ptr addrspace(1) @rw_alloc(i64 0, i64 8)
  store i64 20, ptr addrspace(1) %b
  %sum = call i64 @thrice(ptr addrspace(1) %a, ptr addrspace(1) %b)
  call void @rw_print_i64(i64 %sum)
  %value = call i64 @looping(ptr addrspace(1) %a, i64 2)
  call void @rw_print_i64(i64 %value)
  ret i32 0
}
