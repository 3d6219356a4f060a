; Constructors run by rising priority before main, and destructors by falling priority after it.
@llvm.global_ctors = appending global [3 x { i32, ptr, ptr }] [
  { i32, ptr, ptr } { i32 65535, ptr @three, ptr null },
  { i32, ptr, ptr } { i32 2000, ptr @two, ptr null },
  { i32, ptr, ptr } { i32 300, ptr @one, ptr null }]
@llvm.global_dtors = appending global [2 x { i32, ptr, ptr }] [
  { i32, ptr, ptr } { i32 300, ptr @one, ptr null },
  { i32, ptr, ptr } { i32 65535, ptr @three, ptr null }]
@llvm.used = appending global [1 x ptr] [ptr @two], section "llvm.metadata"

declare void @rw_print_i64(i64)

define internal void @one() {
  call void @rw_print_i64(i64 1)
  ret void
}

define internal void @two() {
  call void @rw_print_i64(i64 2)
  ret void
}

define internal void @three() {
  call void @rw_print_i64(i64 3)
  ret void
}

define i32 @main() {
  call void @rw_print_i64(i64 0)
  ret i32 0
}
