; References, one of them derived, inside a struct value with a nested array.  The
; value crosses calls, a select and a phi; a pair of bases comes back as a struct.
; opt-22: references inside struct values are not relocated; a run under stress stops on a stale pointer
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128-ni:1"
target triple = "x86_64-pc-linux-gnu"

%Two = type { ptr addrspace(1), ptr addrspace(1) }
%View = type { i64, ptr addrspace(1), [2 x ptr addrspace(1)] }

declare ptr addrspace(1) @rw_alloc(i64, i64)
declare void @rw_collect()
declare void @rw_print_i64(i64) "gc-leaf-function"

define ptr addrspace(1) @box(i64 %value) gc "statepoint-example" {
  %box = call ptr addrspace(1) @rw_alloc(i64 0, i64 8)
  store i64 %value, ptr addrspace(1) %box
  ret ptr addrspace(1) %box
}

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

define %Two @boxes(i64 %x, i64 %y) gc "statepoint-example" {
  %a = call ptr addrspace(1) @box(i64 %x)
  %half = insertvalue %Two poison, ptr addrspace(1) %a, 0
  %b = call ptr addrspace(1) @box(i64 %y)  ; %half is live, and half poison
  %two = insertvalue %Two %half, ptr addrspace(1) %b, 1
  ret %Two %two
}

define void @pick(i1 %flip, i1 %replace) gc "statepoint-example" {
entry:
  %two = call %Two @boxes(i64 1, i64 2)
  %p = call ptr addrspace(1) @pair(i64 10, i64 11)
  %q = call ptr addrspace(1) @pair(i64 20, i64 21)
  %p1 = getelementptr i64, ptr addrspace(1) %p, i64 1
  %a = extractvalue %Two %two, 0
  %b = extractvalue %Two %two, 1
  %u.0 = insertvalue %View { i64 100, ptr addrspace(1) null, [2 x ptr addrspace(1)] zeroinitializer }, ptr addrspace(1) %p1, 1
  %u.1 = insertvalue %View %u.0, ptr addrspace(1) %a, 2, 0
  %u = insertvalue %View %u.1, ptr addrspace(1) %b, 2, 1
  %v.0 = insertvalue %View %u, i64 200, 0
  %v.1 = insertvalue %View %v.0, ptr addrspace(1) %q, 1
  %v = insertvalue %View %v.1, ptr addrspace(1) %p, 2, 0
  call void @rw_collect()
  %chosen = select i1 %flip, %View %v, %View %u
  call void @rw_collect()
  br i1 %replace, label %change, label %join

change:
  %r = call ptr addrspace(1) @pair(i64 30, i64 31)
  %r1 = getelementptr i64, ptr addrspace(1) %r, i64 1
  %changed = insertvalue %View %chosen, ptr addrspace(1) %r1, 2, 1
  br label %join

join:
  %view = phi %View [ %chosen, %entry ], [ %changed, %change ]
  call void @rw_collect()
  %tag = extractvalue %View %view, 0
  %cursor = extractvalue %View %view, 1
  %array = extractvalue %View %view, 2
  call void @rw_collect()
  %first = extractvalue [2 x ptr addrspace(1)] %array, 0
  %second = extractvalue [2 x ptr addrspace(1)] %array, 1
  call void @rw_print_i64(i64 %tag)
  call void @show(ptr addrspace(1) %cursor)
  call void @show(ptr addrspace(1) %first)
  call void @show(ptr addrspace(1) %second)
  ret void
}

define i32 @main() gc "statepoint-example" {
  call void @pick(i1 false, i1 false)   ; 100 11 1 2
  call void @pick(i1 true, i1 false)    ; 200 20 10 2
  call void @pick(i1 false, i1 true)    ; 100 11 1 31
  ret i32 0
}
