; Only one way to the use passes a collection.
define void @branch(ptr addrspace(1) %a, i1 %collects) gc "statepoint-example" {
entry:
  br i1 %collects, label %collect, label %join
collect:
  call void @rw_collect()
  br label %join
join:
  call void @show(ptr addrspace(1) %a)
  ret void
}

define i32 @main() gc "statepoint-example" {
  %a = call ptr addrspace(1) @box(i64 10)
  call void @branch(ptr addrspace(1) %a, i1 true)
  call void @branch(ptr addrspace(1) %a, i1 false)
  ret i32 0
}
