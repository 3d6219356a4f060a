; The `musttail` call may collect, but its caller's frame is gone by then.
; Look for whether it is left as a jump. Should print 42.

declare void @rw_collect()
declare void @rw_print_i64(i64) "gc-leaf-function"

define void @finish(i64 %n) gc "statepoint-example" {
  call void @rw_collect()
  call void @rw_print_i64(i64 %n)
  ret void
}

define void @start(i64 %n) gc "statepoint-example" {
  musttail call void @finish(i64 %n)
  ret void
}

define i32 @main() gc "statepoint-example" {
  call void @start(i64 42)
  ret i32 0
}
