; Functions that are nounwind and lack uwtable, yet collect.  The collector must still
; walk through them, both the one that has roots and the one that has none.
; opt-22: it adds no `uwtable`, so they get no .eh_frame entry and a collection cannot walk the stack
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128-ni:1"
target triple = "x86_64-pc-linux-gnu"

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

define void @rootless() nounwind gc "statepoint-example" {
  call void @rw_collect()
  ret void
}

define ptr addrspace(1) @sum(ptr addrspace(1) %a, i64 %n) nounwind gc "statepoint-example" {
  %b = call ptr addrspace(1) @box(i64 %n)
  call void @rootless()
  %x = load i64, ptr addrspace(1) %a
  %y = load i64, ptr addrspace(1) %b
  %sum = add i64 %x, %y
  store i64 %sum, ptr addrspace(1) %b
  ret ptr addrspace(1) %b
}

define i32 @main() gc "statepoint-example" {
  %a = call ptr addrspace(1) @box(i64 40)
  %b = call ptr addrspace(1) @sum(ptr addrspace(1) %a, i64 2)
  call void @rootless()
  call void @show(ptr addrspace(1) %a)
  call void @show(ptr addrspace(1) %b)
  ret i32 0
}
