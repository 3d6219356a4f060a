; The use is in the first block of a loop, and the collection in its last.
define void @repeat(ptr addrspace(1) %a) gc "statepoint-example" {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  call void @show(ptr addrspace(1) %a)
  %more = icmp ult i64 %i, 2
  br i1 %more, label %latch, label %done
latch:
  call void @rw_collect()
  %next = add i64 %i, 1
  br label %loop
done:
  ret void
}

define i32 @main() gc "statepoint-example" {
  %a = call ptr addrspace(1) @box(i64 10)
  call void @repeat(ptr addrspace(1) %a)
  ret i32 0
}
