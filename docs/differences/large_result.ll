; The result of @six is too large for registers, and comes back through memory.
; Look for whether a statepoint can return it. Should print 6.

declare void @rw_print_i64(i64) "gc-leaf-function"

define [6 x i64] @six() {
  ret [6 x i64] [i64 1, i64 2, i64 3, i64 4, i64 5, i64 6]
}

define i32 @main() gc "statepoint-example" {
  %all = call [6 x i64] @six()
  %last = extractvalue [6 x i64] %all, 5
  call void @rw_print_i64(i64 %last)
  ret i32 0
}
