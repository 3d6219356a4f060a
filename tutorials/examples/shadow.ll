; Builds the list (3 7) and prints its sum, with no statepoints and no stack map.
; Each function declares its roots, and keeps them on the *shadow stack*. See what that costs, and
; watch the collector use it:
;
;   rootwalk opt shadow.ll
;   rootwalk run --gc-stress --gc-log shadow.ll
;
; A reference is a plain `ptr` here. Only `llvm.gcroot` tells the compiler where one is kept.

declare ptr @rw_alloc(i64, i64) nounwind  ; Takes references and raw bytes. May collect.
declare void @rw_print_i64(i64) nounwind
declare void @llvm.gcroot(ptr, ptr)

define i32 @main() {
entry:
  %last = call ptr @cons(i64 7, ptr null)
  %list = call ptr @cons(i64 3, ptr %last)
  %first = getelementptr i8, ptr %list, i64 8
  %a = load i64, ptr %first
  %next = load ptr, ptr %list
  %second = getelementptr i8, ptr %next, i64 8
  %b = load i64, ptr %second
  %sum = add i64 %a, %b
  call void @rw_print_i64(i64 %sum)
  ret i32 0
}

; %rest is needed after the allocation, which may move it. So it waits in a root, and is read again.
define ptr @cons(i64 %number, ptr %rest) gc "shadow-stack" {
entry:
  %root = alloca ptr
  call void @llvm.gcroot(ptr %root, ptr null)
  store ptr %rest, ptr %root
  %node = call ptr @rw_alloc(i64 1, i64 8)
  %moved = load ptr, ptr %root
  store ptr %moved, ptr %node
  %field = getelementptr i8, ptr %node, i64 8
  store i64 %number, ptr %field
  ret ptr %node
}
