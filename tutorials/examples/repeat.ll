; Prints the number in a box three times, and collects after each.

declare ptr addrspace(1) @rw_alloc(i64, i64)
declare void @rw_collect()
declare void @rw_print_i64(i64) "gc-leaf-function"

define void @repeat(ptr addrspace(1) %box, ptr addrspace(1) %times) gc "statepoint-example" {
entry:
  %count = load i64, ptr addrspace(1) %times
  br label %loop

loop:
  %left = phi i64 [ %count, %entry ], [ %fewer, %pause ]
  %value = load i64, ptr addrspace(1) %box
  call void @rw_print_i64(i64 %value)
  br label %pause

pause:
  call void @rw_collect()
  %fewer = sub i64 %left, 1
  %again = icmp ne i64 %fewer, 0
  br i1 %again, label %loop, label %done

done:
  ret void
}

define i32 @main() gc "statepoint-example" {
entry:
  %box = call ptr addrspace(1) @rw_alloc(i64 0, i64 8)
  store i64 42, ptr addrspace(1) %box
  %times = call ptr addrspace(1) @rw_alloc(i64 0, i64 8)
  store i64 3, ptr addrspace(1) %times
  call void @repeat(ptr addrspace(1) %box, ptr addrspace(1) %times)
  ret i32 0
}
