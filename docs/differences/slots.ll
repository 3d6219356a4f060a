; %box never changes, and is live across a call on every trip.
; Look for a store to its slot inside the loop.

declare void @rw_collect()

define i64 @wait(ptr addrspace(1) %box, i64 %trips) gc "statepoint-example" {
entry:
  br label %loop
loop:
  %left = phi i64 [ %trips, %entry ], [ %next, %loop ]
  call void @rw_collect()
  %next = sub i64 %left, 1
  %more = icmp ne i64 %next, 0
  br i1 %more, label %loop, label %done
done:
  %value = load i64, ptr addrspace(1) %box
  ret i64 %value
}
