; A pointer into the middle of an object outlives the last use of its base.
define void @field(ptr addrspace(1) %a, i64 %index) gc "statepoint-example" {
  %field = getelementptr i64, ptr addrspace(1) %a, i64 %index
  call void @rw_collect()
  call void @show(ptr addrspace(1) %field)
  ret void
}

define i32 @main() gc "statepoint-example" {
  %a = call ptr addrspace(1) @box(i64 10)
  call void @field(ptr addrspace(1) %a, i64 1)
  ret i32 0
}
