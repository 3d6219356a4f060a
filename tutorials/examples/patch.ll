; A call site that does nothing until the runtime patches it.

declare void @rw_print_i64(i64) "gc-leaf-function"
declare void @rw_patch_call(i64, i64, ptr) "gc-leaf-function"

define void @report(i64 %number) gc "statepoint-example" {
entry:
  call void @rw_print_i64(i64 %number)
  ret void
}

define void @site(i64 %number) gc "statepoint-example" {
entry:
  call void @report(i64 %number) "statepoint-id"="100" "statepoint-num-patch-bytes"="13"
  ret void
}

define i32 @main() gc "statepoint-example" {
entry:
  call void @site(i64 1)
  call void @rw_patch_call(i64 100, i64 13, ptr @report)
  call void @site(i64 2)
  ret i32 0
}
