; show: --stage=rewritten --function=spin --passes=place-safepoints,rewrite-statepoints
; show: --stage=machine --function=forward
; show: --stage=frame --function=grow
; show: --stage=liveness --function=grow
; show: --stage=slots --function=spin
; show: --stage=bases --function=spin --passes=none
; show: --stage=dag --function=forward --isel=fast
; Polls, tail calls, a frame that grows, and stages with nothing to show.
declare void @slow_path()
declare void @use(ptr)

define private void @gc.safepoint_poll() {
  call void @slow_path()
  ret void
}

define void @spin(ptr %flag) gc "statepoint-example" {
entry:
  br label %counted

counted:
  %i = phi i32 [ 0, %entry ], [ %next, %counted ]
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 10
  br i1 %more, label %counted, label %waiting

waiting:
  %set = load volatile i1, ptr %flag
  br i1 %set, label %done, label %waiting

done:
  ret void
}

define void @forward(ptr %p) {
  tail call void @use(ptr %p)
  tail call void @use(ptr %p)
  ret void
}

define void @grow(i64 %size) {
  %fixed = alloca [3 x i64]
  %room = alloca i8, i64 %size
  call void @use(ptr %fixed)
  call void @use(ptr %room)
  ret void
}
