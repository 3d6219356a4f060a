; A collection on one of two paths.

declare ptr addrspace(1) @rw_alloc(i64, i64)
declare void @rw_collect()
declare void @rw_print_i64(i64) "gc-leaf-function"

define i64 @maybe(ptr addrspace(1) %box, i1 %tidy) gc "statepoint-example" {
entry:
  br i1 %tidy, label %collect, label %read

collect:
  call void @rw_collect()
  br label %read

read:
  %value = load i64, ptr addrspace(1) %box
  ret i64 %value
}

define i32 @main() gc "statepoint-example" {
entry:
  %box = call ptr addrspace(1) @rw_alloc(i64 0, i64 8)
  store i64 42, ptr addrspace(1) %box
  %value = call i64 @maybe(ptr addrspace(1) %box, i1 true)
  call void @rw_print_i64(i64 %value)
  ret i32 0
}
