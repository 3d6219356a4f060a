; What C++ makes of a global with a destructor.
; out: 1 2
declare void @rw_print_i64(i64)
declare i32 @__cxa_atexit(ptr, ptr, ptr)
@__dso_handle = external hidden global i8
define i32 @main() {
  call i32 @__cxa_atexit(ptr @rw_print_i64, ptr inttoptr (i64 2 to ptr), ptr @__dso_handle)
  call void @rw_print_i64(i64 1)
  ret i32 0
}
