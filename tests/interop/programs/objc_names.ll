; out: 1
declare void @rw_print_i64(i64)
declare i32 @llvm.objc.sync.enter(ptr)
define i32 @objc_sync_enter(ptr %object) {
  call void @rw_print_i64(i64 1)
  ret i32 0
}
define i32 @main() {
  %status = call i32 @llvm.objc.sync.enter(ptr null)
  ret i32 %status
}
