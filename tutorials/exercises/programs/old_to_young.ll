; A store to an object that is still young, and then stores to the same object once it is old.
define i32 @main() gc "statepoint-example" {
entry:
  %first = call ptr addrspace(1) @box(i64 10)
  %holder = call ptr addrspace(1) @rw_alloc(i64 1, i64 0)
  store ptr addrspace(1) %first, ptr addrspace(1) %holder
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %young = call ptr addrspace(1) @box(i64 %i)
  ; Only the holder keeps the last trip's box, so that allocation had to find it there.
  %held = load ptr addrspace(1), ptr addrspace(1) %holder
  call void @show(ptr addrspace(1) %held)
  store ptr addrspace(1) %young, ptr addrspace(1) %holder
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, 3
  br i1 %more, label %loop, label %done
done:
  store ptr addrspace(1) null, ptr addrspace(1) %holder
  ret i32 0
}
