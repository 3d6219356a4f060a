; Polls are asked for, but the module doesn't define @gc.safepoint_poll.
; Look for a message that says so.
; passes: place-safepoints

declare void @rw_print_i64(i64) "gc-leaf-function"

define i32 @main() gc "statepoint-example" {
  call void @rw_print_i64(i64 42)
  ret i32 0
}
