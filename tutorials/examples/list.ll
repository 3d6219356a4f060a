; Builds the list (3 7) and prints its largest number.
; Every collection moves every node, so each pointer that is held across a call must be found and
; updated. Watch it happen:
;
;   rootwalk run --gc-stress --gc-log list.ll
;
; A `ptr addrspace(1)` is a reference. A node is { reference to the next node, i64 number }.

declare ptr addrspace(1) @rw_alloc(i64, i64)      ; Takes references and raw bytes. May collect.
declare void @rw_collect()
declare void @rw_print_i64(i64) "gc-leaf-function" ; A leaf never collects.

define i32 @main() gc "statepoint-example" {
entry:
  %last = call ptr addrspace(1) @cons(i64 7, ptr addrspace(1) null)
  %list = call ptr addrspace(1) @cons(i64 3, ptr addrspace(1) %last)
  %largest = call i64 @largest(ptr addrspace(1) %list)
  call void @rw_print_i64(i64 %largest)
  ret i32 0
}

; The simplest case: %rest is live across the allocation, which may move it.
define ptr addrspace(1) @cons(i64 %number, ptr addrspace(1) %rest) gc "statepoint-example" {
entry:
  %node = call ptr addrspace(1) @rw_alloc(i64 1, i64 8)
  store ptr addrspace(1) %rest, ptr addrspace(1) %node
  %field = getelementptr i8, ptr addrspace(1) %node, i64 8
  store i64 %number, ptr addrspace(1) %field
  ret ptr addrspace(1) %node
}

; The hard case: %best points into the middle of a node, and which node depends on the data.
define i64 @largest(ptr addrspace(1) %list) gc "statepoint-example" {
entry:
  %first = getelementptr i8, ptr addrspace(1) %list, i64 8
  br label %loop

loop:
  ; %best is a *derived* pointer. The collector can only update it if it is told its *base*, the
  ; node, and no value here holds that. So the compiler adds a phi of bases beside this one.
  %best = phi ptr addrspace(1) [ %first, %entry ], [ %winner, %compare ]
  %node = phi ptr addrspace(1) [ %list, %entry ], [ %next, %compare ]
  call void @rw_collect()
  %high = load i64, ptr addrspace(1) %best
  %next = load ptr addrspace(1), ptr addrspace(1) %node
  %at.end = icmp eq ptr addrspace(1) %next, null
  br i1 %at.end, label %done, label %compare

compare:
  ; %best and its base are in the frame already, so a good compiler doesn't store them again.
  call void @rw_collect()
  %field = getelementptr i8, ptr addrspace(1) %next, i64 8
  %number = load i64, ptr addrspace(1) %field
  %higher = icmp sgt i64 %number, %high
  %winner = select i1 %higher, ptr addrspace(1) %field, ptr addrspace(1) %best
  br label %loop

done:
  ret i64 %high
}
