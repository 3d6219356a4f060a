; The roots of a function that runs after main are found, though main's frame is gone.
declare ptr addrspace(1) @rw_alloc(i64, i64)
declare void @rw_collect()
declare void @rw_print_i64(i64)
declare i32 @atexit(ptr)

define internal void @last() gc "statepoint-example" {
  %box = call ptr addrspace(1) @rw_alloc(i64 0, i64 8)
  store i64 7, ptr addrspace(1) %box
  call void @rw_collect()
  %value = load i64, ptr addrspace(1) %box
  call void @rw_print_i64(i64 %value)
  ret void
}

define i32 @main() gc "statepoint-example" {
  call i32 @atexit(ptr @last)
  call void @rw_collect()
  ret i32 0
}
