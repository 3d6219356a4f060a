; Pointers into the middle of an array of two numbers, 10 and 20.

declare ptr addrspace(1) @rw_alloc(i64, i64)
declare void @rw_collect()
declare void @rw_print_i64(i64) "gc-leaf-function"

define i64 @sum(ptr addrspace(1) %array, i64 %length) gc "statepoint-example" {
entry:
  %end = getelementptr i64, ptr addrspace(1) %array, i64 %length
  br label %loop

loop:
  %cursor = phi ptr addrspace(1) [ %array, %entry ], [ %next, %loop ]
  %total = phi i64 [ 0, %entry ], [ %more, %loop ]
  call void @rw_collect()
  %item = load i64, ptr addrspace(1) %cursor
  %more = add i64 %total, %item
  %next = getelementptr i64, ptr addrspace(1) %cursor, i64 1
  %finished = icmp eq ptr addrspace(1) %next, %end
  br i1 %finished, label %done, label %loop

done:
  ret i64 %more
}

define i64 @second(ptr addrspace(1) %array) gc "statepoint-example" {
entry:
  %field = getelementptr i64, ptr addrspace(1) %array, i64 1
  call void @rw_collect()
  %item = load i64, ptr addrspace(1) %field
  ret i64 %item
}

define i32 @main() gc "statepoint-example" {
entry:
  %array = call ptr addrspace(1) @rw_alloc(i64 0, i64 16)
  store i64 10, ptr addrspace(1) %array
  %field = getelementptr i64, ptr addrspace(1) %array, i64 1
  store i64 20, ptr addrspace(1) %field
  %sum = call i64 @sum(ptr addrspace(1) %array, i64 2)
  call void @rw_print_i64(i64 %sum)
  %second = call i64 @second(ptr addrspace(1) %array)
  call void @rw_print_i64(i64 %second)
  ret i32 0
}
