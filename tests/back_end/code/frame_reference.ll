; show: --stage=stackmap
; An alloca that is cast to a reference has one slot, however many loops relocate it, and its
; contents are no root. A cast that is listed by hand and not relocated is still a stack cell.

declare void @use(ptr addrspace(1))

define void @loops(i1 %again) gc "statepoint-example" {
entry:
  %numbers = alloca [2 x i64]
  %object = addrspacecast ptr %numbers to ptr addrspace(1)
  br label %first
first:
  call void @use(ptr addrspace(1) %object)
  br i1 %again, label %first, label %second
second:
  call void @use(ptr addrspace(1) %object)
  br i1 %again, label %second, label %done
done:
  ret void
}

define void @by_hand(ptr %callee, ptr addrspace(1) %p) gc "statepoint-example" {
entry:
  %cell = alloca ptr addrspace(1)
  br label %next
next:
  %merged = phi ptr addrspace(1) [ %p, %entry ]
  %cast = addrspacecast ptr %cell to ptr addrspace(1)
  call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(
      i64 1, i32 0, ptr elementtype(void ()) %callee, i32 0, i32 0, i32 0, i32 0)
      [ "gc-live"(ptr addrspace(1) %cast) ]
  ret void
}
