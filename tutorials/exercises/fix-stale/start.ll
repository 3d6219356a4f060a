; fix-stale (chapter 1). @push puts a node in front of a list. A node is a reference to the next
; node and then a number, and the new number is the old head's plus %step. It works until the
; allocation collects, and moves the list:
;
;   rootwalk run --passes=none fix-stale.ll
;   rootwalk run --passes=none --gc-stress fix-stale.ll
;
; Mend @push by hand: with --passes=none, the compiler gives no help. The collector knows of one
; place outside the heap, the global @saved, and updates the reference in it when its object moves.
; Keep the function's `gc` attribute.
;
; All the IR that you need, with TYPE for the value's type and PTR for the address's:
;
;   store TYPE %value, PTR %address        *address = value
;   %value = load TYPE, PTR %address       value = *address
;   %q = getelementptr i8, PTR %p, i64 8   q = (char *)p + 8
;
; A reference has the type `ptr addrspace(1)`, and the address @saved has the type `ptr`. A name can
; be given a value only once, so whatever you load needs a new one.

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
declare void @rw_add_root(ptr) "gc-leaf-function"

@saved = global ptr addrspace(1) null

define i32 @main() gc "statepoint-example" {
  call void @rw_add_root(ptr @saved)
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
