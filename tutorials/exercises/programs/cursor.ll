; A cursor moves through one object, so it has one base all the way.
define void @walk(ptr addrspace(1) %a) gc "statepoint-example" {
entry:
  %end = getelementptr i64, ptr addrspace(1) %a, i64 2
  br label %loop
loop:
  %cursor = phi ptr addrspace(1) [ %a, %entry ], [ %next, %loop ]
  call void @rw_collect()
  call void @show(ptr addrspace(1) %cursor)
  %next = getelementptr i64, ptr addrspace(1) %cursor, i64 1
  %more = icmp ne ptr addrspace(1) %next, %end
  br i1 %more, label %loop, label %done
done:
  ret void
}

define i32 @main() gc "statepoint-example" {
  %a = call ptr addrspace(1) @box(i64 10)
  call void @walk(ptr addrspace(1) %a)
  ret i32 0
}
