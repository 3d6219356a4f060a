; @rare is `coldcc`, and calls a C function, which may change any caller-saved register.
; Look for whether @rare saves those for its own caller.

declare void @rw_print_i64(i64) "gc-leaf-function"

define coldcc void @rare() gc "statepoint-example" {
entry:
  call void @rw_print_i64(i64 42)
  ret void
}
