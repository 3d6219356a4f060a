; @main has no use for %box after it calls @read, and @read is done with it before it collects.

declare ptr addrspace(1) @rw_alloc(i64, i64)
declare void @rw_collect()

define i32 @read(ptr addrspace(1) %box) gc "statepoint-example" {
  %value = load i32, ptr addrspace(1) %box
  call void @rw_collect()
  ret i32 %value
}

define i32 @main() gc "statepoint-example" {
  %box = call ptr addrspace(1) @rw_alloc(i64 0, i64 8)
  %value = call i32 @read(ptr addrspace(1) %box)
  ret i32 %value
}
