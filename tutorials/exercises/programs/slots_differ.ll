; The ways to the join leave %kept in different slots.
define void @differ(ptr addrspace(1) %a, ptr addrspace(1) %b, i1 %left) gc "statepoint-example" {
entry:
  call void @rw_collect()
  br i1 %left, label %one, label %other
one:
  call void @show(ptr addrspace(1) %b)
  br label %join
other:
  call void @show(ptr addrspace(1) %a)
  br label %join
join:
  %kept = phi ptr addrspace(1) [ %a, %one ], [ %b, %other ]
  call void @rw_collect()
  call void @show(ptr addrspace(1) %kept)
  ret void
}

define i32 @main() gc "statepoint-example" {
  %a = call ptr addrspace(1) @box(i64 10)
  %b = call ptr addrspace(1) @box(i64 20)
  call void @differ(ptr addrspace(1) %a, ptr addrspace(1) %b, i1 true)
  call void @differ(ptr addrspace(1) %a, ptr addrspace(1) %b, i1 false)
  ret i32 0
}
