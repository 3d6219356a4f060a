; A loop with no calls, but only ten trips.
define i32 @main() gc "statepoint-example" {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, 10
  br i1 %more, label %loop, label %done
done:
  call void @rw_print_i64(i64 %next)
  ret i32 0
}
