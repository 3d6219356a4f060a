; Every trip round a long loop makes a call.
define void @count(i64 %trips) gc "statepoint-example" {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  call void @rw_collect()
  br label %latch
latch:
  %next = add i64 %i, 1
  %more = icmp ne i64 %next, %trips
  br i1 %more, label %loop, label %done
done:
  ret void
}

define i32 @main() gc "statepoint-example" {
  call void @count(i64 3)
  ret i32 0
}
