; show: --stage=asm --passes=place-safepoints,rewrite-statepoints
; The loop keeps its references in registers. Only the poll's slow path stores and reloads them.

@rw_poll_requested = external global i8
declare void @rw_safepoint()

define void @gc.safepoint_poll() {
  %flag = load volatile i8, ptr @rw_poll_requested
  %due = icmp ne i8 %flag, 0
  br i1 %due, label %slow, label %done
slow:
  call void @rw_safepoint()
  br label %done
done:
  ret void
}

define i64 @length(ptr addrspace(1) %list) gc "statepoint-example" {
entry:
  br label %loop
loop:
  %node = phi ptr addrspace(1) [ %list, %entry ], [ %next, %loop ]
  %count = phi i64 [ 0, %entry ], [ %more, %loop ]
  %more = add i64 %count, 1
  %next = load ptr addrspace(1), ptr addrspace(1) %node
  %is_last = icmp eq ptr addrspace(1) %next, null
  br i1 %is_last, label %done, label %loop
done:
  ret i64 %more
}
