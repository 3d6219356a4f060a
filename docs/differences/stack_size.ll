; @pushes passes two arguments on the stack, and @spills keeps a 32-byte vector across a call.
; Look for whether each stack size is known, and covers the frame's slots.

declare void @rw_collect()
declare void @eight(i64, i64, i64, i64, i64, i64, i64, i64)

define ptr addrspace(1) @pushes(ptr addrspace(1) %box) gc "statepoint-example" {
  call void @eight(i64 1, i64 2, i64 3, i64 4, i64 5, i64 6, i64 7, i64 8)
  ret ptr addrspace(1) %box
}

define void @spills(ptr %home) gc "statepoint-example" {
  %boxes = load <4 x ptr addrspace(1)>, ptr %home, align 8
  call void @rw_collect()
  store <4 x ptr addrspace(1)> %boxes, ptr %home, align 8
  ret void
}
