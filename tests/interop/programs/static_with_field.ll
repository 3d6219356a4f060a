; A static object's field that points into the heap is a root, because the global's type says so.
; out: 42
declare ptr addrspace(1) @rw_alloc(i64, i64)
declare void @rw_collect()
declare void @rw_print_i64(i64)

@cell = internal addrspace(1) global { i64, ptr addrspace(1) } zeroinitializer

define void @use(ptr addrspace(1) %static) noinline gc "statepoint-example" {
  %field = getelementptr i64, ptr addrspace(1) %static, i64 1
  %box = call ptr addrspace(1) @rw_alloc(i64 0, i64 8)
  store i64 42, ptr addrspace(1) %box
  store ptr addrspace(1) %box, ptr addrspace(1) %field
  call void @rw_collect()
  %again = load ptr addrspace(1), ptr addrspace(1) %field
  %number = load i64, ptr addrspace(1) %again
  call void @rw_print_i64(i64 %number)
  ret void
}

define i32 @main() gc "statepoint-example" {
  call void @use(ptr addrspace(1) @cell)
  ret i32 0
}
