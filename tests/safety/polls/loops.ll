; Loops on which LLVM agrees with us.
declare void @work()
declare void @leaf() "gc-leaf-function"
declare i32 @personality(...)

declare void @poll()
define void @gc.safepoint_poll() {
  call void @poll()
  ret void
}

define void @up_to_any_i32(i32 %n) gc "statepoint-example" {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define void @up_to_any_i64(i64 %n) gc "statepoint-example" {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %next = add nsw i64 %i, 1
  %more = icmp slt i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define void @may_wrap(i32 %n) gc "statepoint-example" {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %more = icmp sle i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define void @down_to_zero(i32 %n) gc "statepoint-example" {
entry:
  br label %loop
loop:
  %i = phi i32 [ %n, %entry ], [ %next, %loop ]
  %next = add i32 %i, -1
  %more = icmp ne i32 %next, 0
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define void @may_skip_its_limit(i32 %n) gc "statepoint-example" {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 2
  %more = icmp ne i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define void @by_eights() gc "statepoint-example" {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %next = add i64 %i, 8
  %more = icmp ne i64 %next, 800
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define void @just_fits() gc "statepoint-example" {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %next = add i64 %i, 1
  %more = icmp ult i64 %i, 4294967295
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define void @just_too_long() gc "statepoint-example" {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %next = add i64 %i, 1
  %more = icmp ult i64 %i, 4294967296
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define void @widened_and_guarded(i32 %n) gc "statepoint-example" {
entry:
  %any = icmp sgt i32 %n, 0
  %limit = zext i32 %n to i64
  br i1 %any, label %loop, label %exit
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %next = add nuw nsw i64 %i, 1
  %more = icmp ne i64 %next, %limit
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define void @widened_unguarded(i32 %n) gc "statepoint-example" {
entry:
  %limit = zext i32 %n to i64
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %next = add i64 %i, 1
  %more = icmp ne i64 %next, %limit
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define void @two_conditions(i32 %n, ptr %flag) gc "statepoint-example" {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %below = icmp ult i32 %i, %n
  %set = load volatile i1, ptr %flag
  %more = select i1 %set, i1 %below, i1 false
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define void @test_can_be_skipped(i1 %c) gc "statepoint-example" {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %next = add i32 %i, 1
  br i1 %c, label %test, label %latch
test:
  %more = icmp slt i32 %i, 10
  br i1 %more, label %latch, label %exit
latch:
  br label %loop
exit:
  ret void
}

define void @calls_on_one_path(i1 %c) gc "statepoint-example" {
entry:
  call void @work()
  br label %loop
loop:
  call void @leaf()
  br i1 %c, label %busy, label %idle
busy:
  call void @work()
  br label %loop
idle:
  br label %loop
}

define void @inner_calls_for_outer(i1 %c) gc "statepoint-example" {
entry:
  br label %outer
outer:
  br label %inner
inner:
  call void @work()
  br i1 %c, label %inner, label %outer
}

define void @invokes() gc "statepoint-example" personality ptr @personality {
entry:
  br label %loop
loop:
  invoke void @work() to label %loop unwind label %pad
pad:
  %caught = landingpad { ptr, i32 } cleanup
  ret void
}

define void @never_repeats() gc "statepoint-example" {
entry:
  br label %loop
loop:
  br i1 false, label %loop, label %exit
exit:
  ret void
}
