; A poll with a local, a phi and two returns. Fixed allocas stay in the entry block.
@requested = external global i8
declare void @work(ptr)
declare void @collect(ptr, i8)
declare i32 @llvm.experimental.deoptimize.i32(...)

define void @gc.safepoint_poll() {
entry:
  %scratch = alloca i64
  %flag = load volatile i8, ptr @requested
  switch i8 %flag, label %slow [ i8 0, label %done
                                 i8 1, label %urgent ]
urgent:
  br label %slow
slow:
  %why = phi i8 [ %flag, %entry ], [ 9, %urgent ]
  call void @collect(ptr %scratch, i8 %why)
  ret void
done:
  ret void
}

define i64 @spin(i64 %n) gc "statepoint-example" {
entry:
  call void @work(ptr null)
  %late = alloca i64
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %next = add i64 %i, 1
  %more = icmp ne i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  %last = phi i64 [ %i, %loop ]
  ret i64 %last
}

define i32 @leaves_at_once() gc "statepoint-example" {
entry:
  br label %next
next:
  %result = call i32 (...) @llvm.experimental.deoptimize.i32() [ "deopt"() ]
  ret i32 %result
}
