; The cycle of %ping and %pong can be entered at either block, and never ends.
; Count the records: one is the entry's poll, and a second would be the cycle's.
; passes: place-safepoints

declare void @rw_safepoint()

define void @gc.safepoint_poll() {
  call void @rw_safepoint()
  ret void
}

define void @spin(i1 %start) gc "statepoint-example" {
entry:
  br i1 %start, label %ping, label %pong
ping:
  br label %pong
pong:
  br label %ping
}
