; Where numbers end in 00, so does the address that rw_alloc gives. It is moved all the same, since
; the record shows it with its tag on.
; options: --tag-bits=7 --numbers=3:0
; out: 42
declare ptr addrspace(1) @rw_alloc(i64, i64)
declare void @rw_collect()
declare void @rw_print_i64(i64) "gc-leaf-function"

define void @show(ptr addrspace(1) %value) noinline "gc-leaf-function" {
  %box = getelementptr i8, ptr addrspace(1) %value, i64 -1
  %number = load i64, ptr addrspace(1) %box
  call void @rw_print_i64(i64 %number)
  ret void
}

define i32 @main() uwtable gc "statepoint-example" {
  %box = call ptr addrspace(1) @rw_alloc(i64 0, i64 8)
  store i64 42, ptr addrspace(1) %box
  %value = getelementptr i8, ptr addrspace(1) %box, i64 1
  call void @rw_collect()
  call void @rw_collect()
  call void @show(ptr addrspace(1) %value)
  ret i32 0
}
