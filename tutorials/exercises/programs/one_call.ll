; One reference, across one collection.
define i32 @main() gc "statepoint-example" {
  %a = call ptr addrspace(1) @box(i64 10)
  call void @rw_collect()
  call void @show(ptr addrspace(1) %a)
  ret i32 0
}
