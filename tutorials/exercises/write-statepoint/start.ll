; write-statepoint (chapter 6). Do by hand what the rewrite does: turn the call of @rw_alloc into a
; statepoint, and make the code after it use relocated pointers. Leave %field where it is, and have
; the collector relocate it as a derived pointer. The three intrinsics are declared below.
;
;   rootwalk run --gc-stress --passes=verify-safepoints write-statepoint.ll

define ptr addrspace(1) @push(ptr addrspace(1) %list, i64 %step) gc "statepoint-example" {
  %field = getelementptr i8, ptr addrspace(1) %list, i64 8
  %node = call ptr addrspace(1) @rw_alloc(i64 1, i64 8)
  store ptr addrspace(1) %list, ptr addrspace(1) %node
  %old = load i64, ptr addrspace(1) %field
  %new = add i64 %old, %step
  %new.field = getelementptr i8, ptr addrspace(1) %node, i64 8
  store i64 %new, ptr addrspace(1) %new.field
  ret ptr addrspace(1) %node
}

; ---- The grader puts its own copy in place of this line and all below it. ----

declare ptr addrspace(1) @rw_alloc(i64, i64)
declare void @rw_print_i64(i64) "gc-leaf-function"
declare token @llvm.experimental.gc.statepoint.p0(i64, i32, ptr, i32, i32, ...)
declare ptr addrspace(1) @llvm.experimental.gc.result.p1(token)
declare ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token, i32, i32)

; It holds no reference across a call, so it needs no statepoints.
define i32 @main() {
  %zero = call ptr addrspace(1) @rw_alloc(i64 1, i64 8)
  %one = call ptr addrspace(1) @push(ptr addrspace(1) %zero, i64 7)
  %two = call ptr addrspace(1) @push(ptr addrspace(1) %one, i64 -2)
  %three = call ptr addrspace(1) @push(ptr addrspace(1) %two, i64 30)
  call void @print(ptr addrspace(1) %three)
  ret i32 0
}

define void @print(ptr addrspace(1) %list) "gc-leaf-function" {
entry:
  br label %loop
loop:
  %node = phi ptr addrspace(1) [ %list, %entry ], [ %next, %more ]
  %at.end = icmp eq ptr addrspace(1) %node, null
  br i1 %at.end, label %done, label %more
more:
  %field = getelementptr i8, ptr addrspace(1) %node, i64 8
  %number = load i64, ptr addrspace(1) %field
  call void @rw_print_i64(i64 %number)
  %next = load ptr addrspace(1), ptr addrspace(1) %node
  br label %loop
done:
  ret void
}
