; %field points into the middle of an object, and is a deopt value.
; Look for whether the record pairs it with %object or with itself. Should print 42.

declare ptr addrspace(1) @rw_alloc(i64, i64)
declare void @rw_collect()
declare void @rw_print_i64(i64) "gc-leaf-function"

define i32 @main() gc "statepoint-example" {
  %object = call ptr addrspace(1) @rw_alloc(i64 0, i64 16)
  %field = getelementptr i8, ptr addrspace(1) %object, i64 8
  store i64 42, ptr addrspace(1) %field
  call void @rw_collect() [ "deopt"(ptr addrspace(1) %field) ]
  %value = load i64, ptr addrspace(1) %field
  call void @rw_print_i64(i64 %value)
  ret i32 0
}
