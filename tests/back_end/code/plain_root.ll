; show: --stage=asm --passes=none
; A plain pointer is only deopt state at the first call, and a root at the second. So it must be
; reloaded after that, and not kept in a register.

declare void @work()

define ptr @root_later(ptr %p) gc "statepoint-example" {
  call void @work() [ "deopt"(ptr %p) ]
  %token = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 0, i32 0, ptr elementtype(void ()) @work, i32 0, i32 0, i32 0, i32 0) [ "gc-live"(ptr %p) ]
  %moved = call ptr @llvm.experimental.gc.relocate.p0(token %token, i32 0, i32 0)
  ret ptr %moved
}
