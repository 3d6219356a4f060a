; Programs that go wrong. A function without `gc` gets no records.

; case: stale_use
; env: ROOTWALK_GC_STRESS=1
; status: 3
; out: 1
; err: in @show: stale pointer: the program used 0x
; err: these registers point into the old space: r
; err: which collection 2 left behind
; err: @stale_use+0x
; err: no stack map record
define void @stale_use() {
entry:
  %box = call ptr addrspace(1) @box(i64 1)
  call void @show(ptr addrspace(1) %box)
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  call void @rw_collect()
  %i.next = add i64 %i, 1
  %more = icmp ult i64 %i.next, 2000
  br i1 %more, label %loop, label %done
done:
  call void @show(ptr addrspace(1) %box)
  ret void
}

define internal ptr addrspace(1) @link_to(ptr addrspace(1) %next) {
  %node = call ptr addrspace(1) @rw_alloc(i64 1, i64 0)
  store ptr addrspace(1) %next, ptr addrspace(1) %node
  ret ptr addrspace(1) %node
}

; The call that held the pointer has returned by the time that a collection meets it.
; case: stale_link
; env: ROOTWALK_GC_STRESS=1
; status: 3
; err: stale pointer: field 0 of the object
; err: across one of these calls
; err: @link_to+0x
define void @stale_link() {
  %box = call ptr addrspace(1) @box(i64 1)
  %node = call ptr addrspace(1) @link_to(ptr addrspace(1) %box)
  call void @hold(ptr addrspace(1) %node)
  ret void
}

declare i32 @puts(ptr addrspace(1))

; case: stale_use_in_the_c_library
; env: ROOTWALK_GC_STRESS=1
; status: 3
; err: in @stale_use_in_the_c_library: stale pointer
define void @stale_use_in_the_c_library() {
  %box = call ptr addrspace(1) @box(i64 65)
  call void @rw_collect()
  call i32 @puts(ptr addrspace(1) %box)
  ret void
}

define internal void @hold(ptr addrspace(1) %p) gc "statepoint-example" {
  call void @rw_collect()
  call void @show(ptr addrspace(1) %p)
  ret void
}

; case: stale_root
; env: ROOTWALK_GC_STRESS=1
; status: 3
; err: in @hold: stale pointer:
; err: a root of @hold+0x
define void @stale_root() {
  %box = call ptr addrspace(1) @box(i64 1)
  call void @rw_collect()
  call void @hold(ptr addrspace(1) %box)
  ret void
}

; case: stale_field
; status: 3
; err: stale pointer: field 0 of the object now at
define void @stale_field() {
  %box = call ptr addrspace(1) @box(i64 1)
  call void @rw_collect()
  %node = call ptr addrspace(1) @cons(ptr addrspace(1) null, i64 0)
  store ptr addrspace(1) %box, ptr addrspace(1) %node
  call void @hold(ptr addrspace(1) %node)
  ret void
}

; case: interior_root
; status: 4
; err: neither null nor the base of an object; it points into the middle of one
; err: @interior_root+0x
define void @interior_root() {
  call void @rw_collect()
  %node = call ptr addrspace(1) @cons(ptr addrspace(1) null, i64 0)
  %inside = getelementptr i64, ptr addrspace(1) %node, i64 1
  call void @hold(ptr addrspace(1) %inside)
  ret void
}

; 11 is the header of an empty object.
; case: interior_root_after_a_false_header
; env: ROOTWALK_GC_STRESS=1
; status: 4
; err: it points into the middle of one
define void @interior_root_after_a_false_header() {
  %object = call ptr addrspace(1) @rw_alloc(i64 0, i64 24)
  store i64 11, ptr addrspace(1) %object
  %inside = getelementptr i64, ptr addrspace(1) %object, i64 1
  call void @hold(ptr addrspace(1) %inside)
  ret void
}

; case: integer_in_a_field
; env: ROOTWALK_GC_STRICT=1
; status: 4
; err: holds 0x2a, which is neither null nor the base of an object; it points outside the heap
define void @integer_in_a_field() {
  %node = call ptr addrspace(1) @cons(ptr addrspace(1) null, i64 0)
  store i64 42, ptr addrspace(1) %node
  call void @hold(ptr addrspace(1) %node)
  ret void
}

; case: overwritten_header
; env: ROOTWALK_GC_STRESS=1
; status: 4
; err: was overwritten
define void @overwritten_header() {
  %box = call ptr addrspace(1) @box(i64 1)
  %header = getelementptr i64, ptr addrspace(1) %box, i64 -1
  store i64 0, ptr addrspace(1) %header
  call void @rw_collect()
  ret void
}

; case: no_unwind_table
; status: 3
; err: unwalkable frame of @no_unwind_table: it has no unwind table
define void @no_unwind_table() nounwind gc "statepoint-example" {
  call void @rw_collect()
  ret void
}

; case: throw_through_no_unwind_table
; status: 3
; err: unwalkable frame of @throw_through_no_unwind_table
define void @throw_through_no_unwind_table() nounwind {
  call void @rw_throw(ptr addrspace(1) null)
  unreachable
}

declare ptr @signal(i32, ptr)
declare i32 @raise(i32)

; case: collect_in_a_signal_handler
; status: 3
; err: a signal handler reached the collector
define void @collect_in_a_signal_handler() {
  call ptr @signal(i32 10, ptr @rw_collect)
  call i32 @raise(i32 10)
  ret void
}

; case: heap_exhausted
; env: ROOTWALK_HEAP_LIMIT=4
; status: 5
; err: in @cons: out of memory: the heap's limit is 4 MiB
define void @heap_exhausted() gc "statepoint-example" {
entry:
  br label %loop
loop:
  %list = phi ptr addrspace(1) [ null, %entry ], [ %longer, %loop ]
  %longer = call ptr addrspace(1) @cons(ptr addrspace(1) %list, i64 0)
  br label %loop
}

; case: huge_object
; status: 5
; err: in @huge_object: out of memory: rw_alloc(2305843009213693952, 8)
define void @huge_object() {
  call ptr addrspace(1) @box(i64 1)
  call ptr addrspace(1) @rw_alloc(i64 2305843009213693952, i64 8)
  ret void
}

; case: negative_size
; status: 7
; err: rw_alloc(1, -8): negative size
define void @negative_size() {
  call ptr addrspace(1) @box(i64 1)
  call ptr addrspace(1) @rw_alloc(i64 1, i64 -8)
  ret void
}

; case: null_global
; status: 7
; err: rw_add_root needs the address of a word outside the heap
define void @null_global() {
  call void @rw_add_root(ptr null)
  ret void
}

; case: bad_environment
; env: ROOTWALK_GC_STRESS=yes
; status: 7
; err: ROOTWALK_GC_STRESS must be a whole number, not "yes"
define void @bad_environment() {
  ret void
}

; case: endless_recursion
; status: 5
; err: in @endless_recursion: stack overflow
; err: the same call again
define void @endless_recursion() gc "statepoint-example" {
  call void @endless_recursion()
  ret void
}

; case: uncaught_throw
; status: 6
; out: 1
; err: in @uncaught_throw: uncaught exception
define void @uncaught_throw() gc "statepoint-example" {
  call void @rw_print_i64(i64 1)
  call void @rw_throw(ptr addrspace(1) null)
  unreachable
}

@zero = internal global i64 0

; case: null_access
; status: 8
; err: in @show: invalid memory access (SIGSEGV) through a null pointer
define void @null_access() {
  call void @show(ptr addrspace(1) null)
  ret void
}

; case: null_call
; status: 8
; err: in @null_call: invalid memory access
define void @null_call() {
  %target = load volatile ptr, ptr @zero
  call void %target()
  ret void
}

; case: division_by_zero
; status: 8
; err: in @division_by_zero: integer division by zero
define i64 @division_by_zero() {
  %zero = load volatile i64, ptr @zero
  %quotient = sdiv i64 7, %zero
  ret i64 %quotient
}

; case: trapped
; status: 8
; err: in @trapped: reached `unreachable`, a trap
define void @trapped() {
  call void @llvm.trap()
  unreachable
}

declare void @abort()

; case: aborted
; status: 8
; out: 1
; err: in @aborted: aborted (SIGABRT)
define void @aborted() {
  call void @rw_print_i64(i64 1)
  call void @abort()
  unreachable
}
