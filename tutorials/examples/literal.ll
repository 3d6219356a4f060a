; A static object, whose field is given an object of the heap. It prints 42.

declare ptr addrspace(1) @rw_alloc(i64, i64)
declare void @rw_collect()
declare void @rw_print_i64(i64) "gc-leaf-function"

@cell = global { ptr addrspace(1) } zeroinitializer

define i32 @main() gc "statepoint-example" {
entry:
  %static = addrspacecast ptr @cell to ptr addrspace(1)
  call void @use(ptr addrspace(1) %static)
  ret i32 0
}

define void @use(ptr addrspace(1) %holder) gc "statepoint-example" {
entry:
  %box = call ptr addrspace(1) @rw_alloc(i64 0, i64 8)
  store i64 42, ptr addrspace(1) %box
  store ptr addrspace(1) %box, ptr addrspace(1) %holder
  call void @rw_collect()
  %same = load ptr addrspace(1), ptr addrspace(1) %holder
  %value = load i64, ptr addrspace(1) %same
  call void @rw_print_i64(i64 %value)
  ret void
}
