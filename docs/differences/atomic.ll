; An atomic addition stands here for all the IR that rootwalk refuses.
; Look for an error that names it. Should print 42.

declare void @rw_print_i64(i64) "gc-leaf-function"

@counter = global i64 42

define i32 @main() gc "statepoint-example" {
  %old = atomicrmw add ptr @counter, i64 1 seq_cst
  call void @rw_print_i64(i64 %old)
  ret i32 0
}
