; Every kind of root, in every kind of frame.

; case: derived_pointers
; out: 7 7 7
define void @derived_pointers() gc "statepoint-example" {
  %box = call ptr addrspace(1) @box(i64 7)
  %end = getelementptr i8, ptr addrspace(1) %box, i64 8
  %far = getelementptr i8, ptr addrspace(1) %box, i64 -100000
  call void @rw_collect()
  call void @show(ptr addrspace(1) %box)
  call void @show_at(ptr addrspace(1) %end, i64 -8)
  call void @show_at(ptr addrspace(1) %far, i64 100000)
  ret void
}

define internal void @show_at(ptr addrspace(1) %p, i64 %offset) "gc-leaf-function" {
  %at = getelementptr i8, ptr addrspace(1) %p, i64 %offset
  call void @show(ptr addrspace(1) %at)
  ret void
}

; case: empty_objects_stay_distinct
; out: 0 1
define void @empty_objects_stay_distinct() gc "statepoint-example" {
  %a = call ptr addrspace(1) @rw_alloc(i64 0, i64 0)
  %b = call ptr addrspace(1) @rw_alloc(i64 0, i64 0)
  %holder = call ptr addrspace(1) @cons(ptr addrspace(1) %b, i64 0)
  call void @rw_collect()
  %held = load ptr addrspace(1), ptr addrspace(1) %holder
  %ab = icmp eq ptr addrspace(1) %a, %b
  %bb = icmp eq ptr addrspace(1) %held, %b
  %first = zext i1 %ab to i64
  %second = zext i1 %bb to i64
  call void @rw_print_i64(i64 %first)
  call void @rw_print_i64(i64 %second)
  ret void
}

; case: vector_of_references
; out: 1 2
define void @vector_of_references() gc "statepoint-example" {
  %a = call ptr addrspace(1) @box(i64 1)
  %b = call ptr addrspace(1) @box(i64 2)
  %array = call ptr addrspace(1) @rw_alloc(i64 4, i64 0)
  %last = getelementptr ptr addrspace(1), ptr addrspace(1) %array, i64 3
  store ptr addrspace(1) %a, ptr addrspace(1) %array
  store ptr addrspace(1) %b, ptr addrspace(1) %last
  %vector = load <4 x ptr addrspace(1)>, ptr addrspace(1) %array, align 8
  %ends = getelementptr i8, <4 x ptr addrspace(1)> %vector, i64 8
  call void @rw_collect()
  %a.end = extractelement <4 x ptr addrspace(1)> %ends, i32 0
  %b.end = extractelement <4 x ptr addrspace(1)> %ends, i32 3
  call void @show_at(ptr addrspace(1) %a.end, i64 -8)
  call void @show_at(ptr addrspace(1) %b.end, i64 -8)
  ret void
}

; case: stack_cell
; out: 5
define void @stack_cell() gc "statepoint-example" {
  %cell = alloca ptr addrspace(1)
  %box = call ptr addrspace(1) @box(i64 5)
  store ptr addrspace(1) %box, ptr %cell
  call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 0, i32 0,
      ptr elementtype(void ()) @rw_collect, i32 0, i32 0, i32 0, i32 0)
      [ "gc-live"(ptr %cell) ]
  %moved = load ptr addrspace(1), ptr %cell
  call void @show(ptr addrspace(1) %moved)
  ret void
}

@global = internal global ptr addrspace(1) null

; case: global_registered_twice
; out: 9 0.500000
define void @global_registered_twice() gc "statepoint-example" {
  call void @rw_add_root(ptr @global)
  call void @rw_add_root(ptr @global)
  %box = call ptr addrspace(1) @box(i64 9)
  store ptr addrspace(1) %box, ptr @global
  call void @rw_collect()
  %moved = load ptr addrspace(1), ptr @global
  call void @show(ptr addrspace(1) %moved)
  call void @rw_print_f64(double 0.5)
  ret void
}

; case: poll_collects_when_asked
; env: ROOTWALK_GC_LOG=1
; out: 0
; err: collection 1 (a poll found the flag set): the heap has 1 object
define void @poll_collects_when_asked() gc "statepoint-example" {
  call void @rw_safepoint()
  call ptr addrspace(1) @box(i64 1)
  store volatile i8 1, ptr @rw_poll_requested
  call void @rw_safepoint()
  call void @print_poll_flag()
  ret void
}

; case: stress_counts_polls_and_allocations
; env: ROOTWALK_GC_LOG=1 ROOTWALK_GC_STRESS=3
; out: 2
; err: collection 1 (stress): the heap has 2 objects
define void @stress_counts_polls_and_allocations() gc "statepoint-example" {
  call ptr addrspace(1) @box(i64 1)
  call ptr addrspace(1) @box(i64 2)
  call void @rw_safepoint()
  call void @print_poll_flag()
  ret void
}

define internal void @print_poll_flag() {
  %flag = load volatile i8, ptr @rw_poll_requested
  %wide = zext i8 %flag to i64
  call void @rw_print_i64(i64 %wide)
  ret void
}

declare void @call_realigned(ptr)
declare void @qsort(ptr, i64, i64, ptr) nobuiltin

; case: awkward_frames
; out: 3 2 1 4
define void @awkward_frames() gc "statepoint-example" {
  %one = call ptr addrspace(1) @box(i64 1)
  %four = call ptr addrspace(1) @box(i64 4)
  call void @call_realigned(ptr @rw_collect)
  call void @dynamic_frame(i64 100)
  call void @show(ptr addrspace(1) %one)
  call void @show(ptr addrspace(1) %four)
  ret void
}

; Its slots are based on rbp.
define internal void @dynamic_frame(i64 %size) gc "statepoint-example" {
  %buffer = alloca i8, i64 %size
  %two = call ptr addrspace(1) @box(i64 2)
  call void @aligned_dynamic_frame(i64 %size, ptr %buffer)
  call void @show(ptr addrspace(1) %two)
  ret void
}

; Its slots are based on rbx, and the C library's frames come after it.
define internal void @aligned_dynamic_frame(i64 %size, ptr %unused) gc "statepoint-example" {
  %aligned = alloca [2 x i64], align 64
  %buffer = alloca i8, i64 %size
  store volatile i8 0, ptr %buffer
  %three = call ptr addrspace(1) @box(i64 3)
  call void @qsort(ptr %aligned, i64 2, i64 8, ptr @collect_and_compare)
  call void @show(ptr addrspace(1) %three)
  ret void
}

define internal i32 @collect_and_compare(ptr %a, ptr %b) gc "statepoint-example" {
  call void @rw_collect()
  ret i32 0
}

; case: deep_stack
; out: 125250
define void @deep_stack() gc "statepoint-example" {
  %sum = call i64 @sum_down(i64 500)
  call void @rw_print_i64(i64 %sum)
  ret void
}

define internal i64 @sum_down(i64 %n) gc "statepoint-example" {
  %done = icmp eq i64 %n, 0
  br i1 %done, label %bottom, label %deeper
bottom:
  call void @rw_collect()
  ret i64 0
deeper:
  %box = call ptr addrspace(1) @box(i64 %n)
  %less = sub i64 %n, 1
  %rest = call i64 @sum_down(i64 %less)
  %mine = load i64, ptr addrspace(1) %box
  %sum = add i64 %rest, %mine
  ret i64 %sum
}

; Each round dirties garbage, so a new object that wasn't zeroed would spoil the sum.
; case: heap_grows_and_new_objects_are_zero
; env: ROOTWALK_GC_STRESS=0
; out: 124999750000
define void @heap_grows_and_new_objects_are_zero() gc "statepoint-example" {
entry:
  br label %build
build:
  %i = phi i64 [ 0, %entry ], [ %i.next, %build ]
  %list = phi ptr addrspace(1) [ null, %entry ], [ %node, %build ]
  %garbage = call ptr addrspace(1) @rw_alloc(i64 0, i64 13)
  %zero = load i64, ptr addrspace(1) %garbage
  store i64 -1, ptr addrspace(1) %garbage
  %value = add i64 %i, %zero
  %node = call ptr addrspace(1) @cons(ptr addrspace(1) %list, i64 %value)
  %i.next = add i64 %i, 1
  %more = icmp ult i64 %i.next, 500000
  br i1 %more, label %build, label %large
large:
  call ptr addrspace(1) @rw_alloc(i64 0, i64 50000000)
  br label %add
add:
  %at = phi ptr addrspace(1) [ %node, %large ], [ %next, %add ]
  %sum = phi i64 [ 0, %large ], [ %sum.next, %add ]
  %field = getelementptr i64, ptr addrspace(1) %at, i64 1
  %term = load i64, ptr addrspace(1) %field
  %sum.next = add i64 %sum, %term
  %next = load ptr addrspace(1), ptr addrspace(1) %at
  %end = icmp eq ptr addrspace(1) %next, null
  br i1 %end, label %done, label %add
done:
  call void @rw_print_i64(i64 %sum.next)
  ret void
}
