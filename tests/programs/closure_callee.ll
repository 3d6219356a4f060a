; A closure is a struct value of code and environment.  Both are taken out of it for
; each call, and the closures stay live across one another's calls.
; opt-22: references inside struct values are not relocated; a run under stress stops on a stale pointer
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128-ni:1"
target triple = "x86_64-pc-linux-gnu"

%Closure = type { ptr, ptr addrspace(1) }

declare ptr addrspace(1) @rw_alloc(i64, i64)
declare void @rw_collect()
declare void @rw_print_i64(i64) "gc-leaf-function"

define ptr addrspace(1) @box(i64 %value) gc "statepoint-example" {
  %box = call ptr addrspace(1) @rw_alloc(i64 0, i64 8)
  store i64 %value, ptr addrspace(1) %box
  ret ptr addrspace(1) %box
}

; A leaf, so it may be handed an interior pointer.
define void @show(ptr addrspace(1) %p) "gc-leaf-function" {
  %value = load i64, ptr addrspace(1) %p
  call void @rw_print_i64(i64 %value)
  ret void
}

define i64 @add(ptr addrspace(1) %env, i64 %x) gc "statepoint-example" {
  call void @rw_collect()
  %k = load i64, ptr addrspace(1) %env
  %sum = add i64 %x, %k
  ret i64 %sum
}

; Multiplies by a factor that grows with each call.
define i64 @scale(ptr addrspace(1) %env, i64 %x) gc "statepoint-example" {
  call void @rw_collect()
  %k = load i64, ptr addrspace(1) %env
  %k.next = add i64 %k, 1
  store i64 %k.next, ptr addrspace(1) %env
  %product = mul i64 %x, %k
  ret i64 %product
}

define %Closure @close(ptr %code, i64 %k) gc "statepoint-example" {
  %env = call ptr addrspace(1) @box(i64 %k)
  %half = insertvalue %Closure poison, ptr %code, 0
  %closure = insertvalue %Closure %half, ptr addrspace(1) %env, 1
  ret %Closure %closure
}

define i32 @main() gc "statepoint-example" {
entry:
  %adder = call %Closure @close(ptr @add, i64 5)
  %scaler = call %Closure @close(ptr @scale, i64 2)
  br label %loop

loop:                                   ; prints 6 12 17 51 56 224
  %now = phi %Closure [ %adder, %entry ], [ %later, %loop ]
  %later = phi %Closure [ %scaler, %entry ], [ %now, %loop ]
  %x = phi i64 [ 1, %entry ], [ %y, %loop ]
  %code = extractvalue %Closure %now, 0
  %env = extractvalue %Closure %now, 1
  %y = call i64 %code(ptr addrspace(1) %env, i64 %x)
  call void @rw_print_i64(i64 %y)
  %more = icmp ult i64 %y, 100
  br i1 %more, label %loop, label %done

done:
  call void @show(ptr addrspace(1) %env)
  ret i32 0
}
