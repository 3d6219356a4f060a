; LLVM gives the first two loops no poll, and gives the leaf two.
declare void @work()

declare void @poll()
define void @gc.safepoint_poll() {
  call void @poll()
  ret void
}

define void @two_entries(i1 %c) gc "statepoint-example" {
entry:
  br i1 %c, label %left, label %right
left:
  br label %right
right:
  br label %left
}

; The call is in the cycle's way only if it is entered from the top.
define void @call_outside_the_cycle(i1 %c) gc "statepoint-example" {
entry:
  call void @work()
  br i1 %c, label %left, label %right
left:
  br i1 %c, label %right, label %calling
calling:
  call void @work()
  br label %right
right:
  br label %left
}

define void @leaf() "gc-leaf-function" gc "statepoint-example" {
entry:
  br label %loop
loop:
  br label %loop
}
