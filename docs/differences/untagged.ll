; %tagged is derived from %object, which has no tag and so reads as a number.
; Look for whether the record has a word with a tag. Should print 42.
; options: --tag-bits=7 --numbers=3:0

declare ptr addrspace(1) @rw_alloc(i64, i64)
declare void @rw_collect()
declare void @rw_print_i64(i64) "gc-leaf-function"

define i32 @main() gc "statepoint-example" {
  %object = call ptr addrspace(1) @rw_alloc(i64 0, i64 8)
  store i64 42, ptr addrspace(1) %object
  %tagged = getelementptr i8, ptr addrspace(1) %object, i64 1
  call void @rw_collect()
  %field = getelementptr i8, ptr addrspace(1) %tagged, i64 -1
  %value = load i64, ptr addrspace(1) %field
  call void @rw_print_i64(i64 %value)
  ret i32 0
}
