; A module can read its own stack map: the version, the counts, and its one function's address.
@__LLVM_StackMaps = external global i8

declare void @rw_collect()
declare void @rw_print_i64(i64)

define internal void @collect_twice() gc "statepoint-example" {
  call void @rw_collect()
  call void @rw_collect()
  ret void
}

define internal void @show(i64 %offset) {
  %address = getelementptr i8, ptr @__LLVM_StackMaps, i64 %offset
  %field = load i32, ptr %address
  %wide = zext i32 %field to i64
  call void @rw_print_i64(i64 %wide)
  ret void
}

define i32 @main() {
  call void @show(i64 0)
  call void @show(i64 4)
  call void @show(i64 12)
  %function = load ptr, ptr getelementptr (i8, ptr @__LLVM_StackMaps, i64 16)
  %is_right = icmp eq ptr %function, @collect_twice
  %wide = zext i1 %is_right to i64
  call void @rw_print_i64(i64 %wide)
  ret i32 0
}
