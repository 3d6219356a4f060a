; write-ir (chapter 2). Write @reverse. It returns a new list with the numbers of %list in the
; opposite order, and leaves %list as it was. The empty list is null.
;
; A node is a reference to the next node and then, 8 bytes in, an i64. @cons, below, makes one.
; Don't worry about objects moving: the function is marked `gc`, so the compiler sees to that.
;
;   rootwalk run --gc-stress write-ir.ll

define ptr addrspace(1) @reverse(ptr addrspace(1) %list) gc "statepoint-example" {
entry:
  ret ptr addrspace(1) null
}

; ---- The grader puts its own copy in place of this line and all below it. ----

declare ptr addrspace(1) @rw_alloc(i64, i64)
declare void @rw_print_i64(i64) "gc-leaf-function"

define ptr addrspace(1) @cons(i64 %number, ptr addrspace(1) %rest) gc "statepoint-example" {
  %node = call ptr addrspace(1) @rw_alloc(i64 1, i64 8)
  store ptr addrspace(1) %rest, ptr addrspace(1) %node
  %field = getelementptr i8, ptr addrspace(1) %node, i64 8
  store i64 %number, ptr addrspace(1) %field
  ret ptr addrspace(1) %node
}

; Takes lists of 0 to 5 numbers. Prints each one's reverse, then the list itself, then -1.
define i32 @main() gc "statepoint-example" {
entry:
  br label %loop
loop:
  %length = phi i64 [ 0, %entry ], [ %longer, %loop ]
  %list = phi ptr addrspace(1) [ null, %entry ], [ %next, %loop ]
  %reversed = call ptr addrspace(1) @reverse(ptr addrspace(1) %list)
  call void @print(ptr addrspace(1) %reversed)
  call void @print(ptr addrspace(1) %list)
  call void @rw_print_i64(i64 -1)
  %longer = add i64 %length, 1
  %number = mul i64 %longer, 11
  %next = call ptr addrspace(1) @cons(i64 %number, ptr addrspace(1) %list)
  %more = icmp ule i64 %longer, 5
  br i1 %more, label %loop, label %done
done:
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
