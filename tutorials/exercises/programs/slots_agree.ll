; Both ways to the join leave %a in the same slot.
define void @agree(ptr addrspace(1) %a, i1 %left) gc "statepoint-example" {
entry:
  br i1 %left, label %one, label %other
one:
  call void @rw_collect()
  br label %join
other:
  call void @rw_safepoint()
  br label %join
join:
  call void @rw_collect()
  call void @show(ptr addrspace(1) %a)
  ret void
}

define i32 @main() gc "statepoint-example" {
  %a = call ptr addrspace(1) @box(i64 10)
  call void @agree(ptr addrspace(1) %a, i1 true)
  call void @agree(ptr addrspace(1) %a, i1 false)
  ret i32 0
}
