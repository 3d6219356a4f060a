; @main asks for a collection, as another thread might, and spins until the request is served.
; It prints 1 if it was, and 0 if it gave up after a million trips.
; explore with: --passes=place-safepoints,rewrite-statepoints

@rw_poll_requested = external global i8

declare void @rw_collect()
declare void @rw_safepoint()
declare void @rw_print_i64(i64) "gc-leaf-function"

define void @gc.safepoint_poll() {
entry:
  %flag = load volatile i8, ptr @rw_poll_requested
  %due = icmp ne i8 %flag, 0
  br i1 %due, label %slow, label %resume

slow:
  call void @rw_safepoint()
  br label %resume

resume:
  ret void
}

define i32 @main() gc "statepoint-example" {
entry:
  br label %spin

spin:
  %patience = phi double [ 1.0e6, %entry ], [ %less, %ask ]
  %started = fcmp olt double %patience, 1.0e6
  %request = load volatile i8, ptr @rw_poll_requested
  %clear = icmp ne i8 %request, 1
  %served = and i1 %started, %clear
  br i1 %served, label %done, label %ask

ask:
  store volatile i8 1, ptr @rw_poll_requested
  %less = fsub double %patience, 1.0
  %again = fcmp ogt double %less, 0.0
  br i1 %again, label %spin, label %done

done:
  %answer = zext i1 %served to i64
  call void @rw_print_i64(i64 %answer)
  ret i32 0
}

define void @counted(i32 %n) gc "statepoint-example" {
entry:
  br label %loop

loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add nsw i32 %i, 1
  %again = icmp slt i32 %next, %n
  br i1 %again, label %loop, label %done

done:
  ret void
}

define void @sometimes(ptr %flag) gc "statepoint-example" {
entry:
  br label %loop

loop:
  %wanted = load volatile i1, ptr %flag
  br i1 %wanted, label %work, label %latch

work:
  call void @rw_collect()
  br label %latch

latch:
  br label %loop
}
