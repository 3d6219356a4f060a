; Interior pointers as deopt values: one that is used after the call while its base is
; not, one that is never used again, and a loop's cursor.
; llc-22: it records an interior deopt value as its own base
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128-ni:1"
target triple = "x86_64-pc-linux-gnu"

declare ptr addrspace(1) @rw_alloc(i64, i64)
declare void @rw_collect()
declare void @rw_print_i64(i64) "gc-leaf-function"

define ptr addrspace(1) @pair(i64 %first, i64 %second) gc "statepoint-example" {
  %pair = call ptr addrspace(1) @rw_alloc(i64 0, i64 16)
  %field = getelementptr i64, ptr addrspace(1) %pair, i64 1
  store i64 %first, ptr addrspace(1) %pair
  store i64 %second, ptr addrspace(1) %field
  ret ptr addrspace(1) %pair
}

; A leaf, so it may be handed an interior pointer.
define void @show(ptr addrspace(1) %p) "gc-leaf-function" {
  %value = load i64, ptr addrspace(1) %p
  call void @rw_print_i64(i64 %value)
  ret void
}

define i32 @main() gc "statepoint-example" {
entry:
  %a = call ptr addrspace(1) @pair(i64 1, i64 2)
  %b = call ptr addrspace(1) @pair(i64 3, i64 4)
  %a1 = getelementptr i64, ptr addrspace(1) %a, i64 1
  %b1 = getelementptr i64, ptr addrspace(1) %b, i64 1
  call void @rw_collect() [ "deopt"(i32 7, ptr addrspace(1) %a1, ptr addrspace(1) %b1) ]
  call void @show(ptr addrspace(1) %a1)
  %c = call ptr addrspace(1) @pair(i64 5, i64 6) [ "deopt"(ptr addrspace(1) %a1, ptr addrspace(1) %a1) ]
  br label %loop

loop:
  %cursor = phi ptr addrspace(1) [ %c, %entry ], [ %next, %loop ]
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %next = getelementptr i64, ptr addrspace(1) %cursor, i64 1
  call void @rw_collect() [ "deopt"(i64 %i, ptr addrspace(1) %cursor, ptr addrspace(1) %next) ]
  call void @show(ptr addrspace(1) %cursor)
  %i.next = add i64 %i, 1
  %more = icmp ult i64 %i.next, 2
  br i1 %more, label %loop, label %done

done:
  call void @show(ptr addrspace(1) %a1)
  ret i32 0
}
