; A collection is three calls away, and also two.
define void @outer() gc "statepoint-example" {
  call void @middle()
  call void @inner()
  ret void
}

define void @middle() gc "statepoint-example" {
  call void @inner()
  ret void
}

define void @inner() gc "statepoint-example" {
  call void @rw_collect()
  ret void
}

define i32 @main() gc "statepoint-example" {
  %a = call ptr addrspace(1) @box(i64 10)
  call void @outer()
  call void @show(ptr addrspace(1) %a)
  call void @middle()
  call void @show(ptr addrspace(1) %a)
  ret i32 0
}
