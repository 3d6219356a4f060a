; @main is `nounwind` and not `uwtable`. Look for whether it has the unwind table by which the
; collector walks the stack. Should print 42.

declare void @rw_collect()
declare void @rw_print_i64(i64) "gc-leaf-function"

define i32 @main() nounwind gc "statepoint-example" {
  call void @rw_collect()
  call void @rw_print_i64(i64 42)
  ret i32 0
}
