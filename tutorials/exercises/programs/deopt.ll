; Deopt values: one negative, one too large for a location, and one in a slot.
define void @state(i64 %n) gc "statepoint-example" {
  call void @rw_print_deopt_state() [ "deopt"(i64 -5, i64 81985529216486895, i64 %n) ]
  ret void
}

define i32 @main() gc "statepoint-example" {
  call void @state(i64 42)
  ret i32 0
}
