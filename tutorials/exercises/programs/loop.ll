; The use comes before the collection, and again after it on the next trip.
define void @repeat(ptr addrspace(1) %a) gc "statepoint-example" {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  call void @show(ptr addrspace(1) %a)
  call void @rw_collect()
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, 3
  br i1 %more, label %loop, label %done
done:
  ret void
}

define i32 @main() gc "statepoint-example" {
  %a = call ptr addrspace(1) @box(i64 10)
  call void @repeat(ptr addrspace(1) %a)
  ret i32 0
}
