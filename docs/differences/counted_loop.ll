; %rest is halved on each trip, so there are at most 64.
; Count the records: one is the entry's poll, and a second would be the loop's.
; passes: place-safepoints

declare void @rw_safepoint()

define void @gc.safepoint_poll() {
  call void @rw_safepoint()
  ret void
}

define void @halve(i64 %n) gc "statepoint-example" {
entry:
  br label %loop
loop:
  %rest = phi i64 [ %n, %entry ], [ %half, %loop ]
  %half = lshr i64 %rest, 1
  %more = icmp ne i64 %half, 0
  br i1 %more, label %loop, label %done
done:
  ret void
}
