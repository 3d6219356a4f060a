; A 16-bit floating-point number stands here for all the IR that rootwalk refuses.
; Look for an error that names it. Should print 42.

declare void @rw_print_i64(i64) "gc-leaf-function"

define i32 @main() gc "statepoint-example" {
  %answer = fptosi half 42.0 to i64
  call void @rw_print_i64(i64 %answer)
  ret i32 0
}
