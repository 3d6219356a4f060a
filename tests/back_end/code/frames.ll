; show: --stage=asm
; A path that needs no frame builds none. A frame that grows or is realigned has a frame pointer.

declare i64 @use(ptr)

define i64 @early_exit(ptr %p, i64 %n) {
entry:
  %is_null = icmp eq ptr %p, null
  br i1 %is_null, label %done, label %work
work:
  %used = call i64 @use(ptr %p)
  %sum = add i64 %used, %n
  br label %done
done:
  %result = phi i64 [ 0, %entry ], [ %sum, %work ]
  ret i64 %result
}

define ptr addrspace(1) @grown_and_realigned(ptr addrspace(1) %object, i64 %n) gc "statepoint-example" {
  %aligned = alloca i64, align 64
  %buffer = alloca i8, i64 %n
  store ptr %buffer, ptr %aligned
  call i64 @use(ptr %aligned)
  ret ptr addrspace(1) %object
}

; With r10 and rax taken, the callee's address must still stay out of rbx, which locates the frame.
define void @every_register_taken(ptr %callee, ptr %chain, i64 %n) {
  %aligned = alloca i64, align 64
  %buffer = alloca i8, i64 %n
  call void (ptr, ...) %callee(ptr nest %chain, ptr %aligned)
  ret void
}
