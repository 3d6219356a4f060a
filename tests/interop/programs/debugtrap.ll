; A breakpoint raises SIGTRAP, and the program goes on when the handler returns.
; out: 5 1
declare void @rw_print_i64(i64)
declare ptr @signal(i32, ptr)
define void @on_trap(i32 %signal) {
  %number = zext i32 %signal to i64
  call void @rw_print_i64(i64 %number)
  ret void
}
define i32 @main() {
  call ptr @signal(i32 5, ptr @on_trap)
  call void @llvm.debugtrap()
  call void @rw_print_i64(i64 1)
  ret i32 0
}
