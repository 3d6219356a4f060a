; The callee is the second member of a struct. Look for which member is called. Should print 2.

declare void @rw_print_i64(i64) "gc-leaf-function"

define void @first() {
  call void @rw_print_i64(i64 1)
  ret void
}

define void @second() {
  call void @rw_print_i64(i64 2)
  ret void
}

define void @call_second({ ptr, ptr } %methods) gc "statepoint-example" {
  %method = extractvalue { ptr, ptr } %methods, 1
  call void %method()
  ret void
}

define i32 @main() gc "statepoint-example" {
  call void @call_second({ ptr, ptr } { ptr @first, ptr @second })
  ret i32 0
}
