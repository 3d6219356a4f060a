; Right code of a language with a collector of its own, for LLVM too.
; options: --for=llvm --tag-bits=6 --numbers=1:1
declare void @collect()
declare void @register_root(ptr) "gc-leaf-function"
declare void @print(ptr)
declare ptr addrspace(1) @allocate(i64)
declare void @llvm.memcpy.p0.p1.i64(ptr, ptr addrspace(1), i64, i1)
declare void @llvm.memcpy.p1.p0.i64(ptr addrspace(1), ptr, i64, i1)
declare void @llvm.gcroot(ptr, ptr)
@next = external global ptr
@limit = external global ptr
@top = global ptr addrspace(1) null
@registered = global ptr addrspace(1) null
@listed = global ptr addrspace(1) null
@roots = constant [1 x ptr] [ptr @listed]
@counter = global ptr addrspace(1) null

define ptr addrspace(1) @bump_and_retry(ptr addrspace(1) %field) gc "statepoint-example" {
entry:
  br label %try
try:
  %start = load ptr, ptr @next
  %end = getelementptr i8, ptr %start, i64 16
  %last = load ptr, ptr @limit
  %fits = icmp ule ptr %end, %last
  br i1 %fits, label %fast, label %slow
slow:
  call void @collect()
  br label %try
fast:
  store ptr %end, ptr @next
  store i64 1024, ptr %start
  %bits = ptrtoint ptr %start to i64
  %body = add i64 %bits, 8
  %object = inttoptr i64 %body to ptr addrspace(1)
  store ptr addrspace(1) %field, ptr addrspace(1) %object
  call void @collect()
  ret ptr addrspace(1) %object
}

define ptr addrspace(1) @bump_a_reference(ptr addrspace(1) %end) gc "statepoint-example" {
entry:
  %old = load ptr addrspace(1), ptr @top
  %fits = icmp ult ptr addrspace(1) %old, %end
  br i1 %fits, label %fast, label %slow
slow:
  %refilled = call ptr addrspace(1) @allocate(i64 4096)
  br label %fast
fast:
  %start = phi ptr addrspace(1) [ %old, %entry ], [ %refilled, %slow ]
  %new = getelementptr i8, ptr addrspace(1) %start, i64 24
  store ptr addrspace(1) %new, ptr @top
  store i64 2048, ptr addrspace(1) %start
  %object = getelementptr i8, ptr addrspace(1) %start, i64 8
  ret ptr addrspace(1) %object
}

define ptr addrspace(1) @past_the_header(ptr %memory) gc "statepoint-example" {
  %header = addrspacecast ptr %memory to ptr addrspace(1)
  store i64 2048, ptr addrspace(1) %header
  %object = getelementptr i8, ptr addrspace(1) %header, i64 8
  ret ptr addrspace(1) %object
}

define ptr addrspace(1) @fields_as_words(ptr addrspace(1) %cell, ptr addrspace(1) %value) gc "statepoint-example" {
  %in = ptrtoint ptr addrspace(1) %value to i64
  store i64 %in, ptr addrspace(1) %cell
  call void @collect()
  %out = load i64, ptr addrspace(1) %cell
  %again = inttoptr i64 %out to ptr addrspace(1)
  ret ptr addrspace(1) %again
}

define i64 @raw_fields(ptr addrspace(1) %record) gc "statepoint-example" {
  %name = load ptr, ptr addrspace(1) %record
  %at = getelementptr i8, ptr addrspace(1) %record, i64 8
  %length = load i64, ptr addrspace(1) %at
  %copy = call ptr addrspace(1) @allocate(i64 16)
  store i64 %length, ptr addrspace(1) %copy
  call void @print(ptr %name)
  %letter = load i64, ptr %name
  ret i64 %letter
}

define ptr addrspace(1) @text_through_a_buffer(ptr addrspace(1) %text) gc "statepoint-example" {
  %buffer = alloca [16 x i8]
  call void @llvm.memcpy.p0.p1.i64(ptr %buffer, ptr addrspace(1) %text, i64 16, i1 false)
  %copy = call ptr addrspace(1) @allocate(i64 16)
  call void @llvm.memcpy.p1.p0.i64(ptr addrspace(1) %copy, ptr %buffer, i64 16, i1 false)
  ret ptr addrspace(1) %copy
}

define ptr addrspace(1) @number_by_its_tag(ptr addrspace(1) %value) gc "statepoint-example" {
entry:
  %bits = ptrtoint ptr addrspace(1) %value to i64
  %tag = and i64 %bits, 1
  %is_boxed = icmp eq i64 %tag, 0
  br i1 %is_boxed, label %boxed, label %small
boxed:
  %inner = load ptr addrspace(1), ptr addrspace(1) %value
  ret ptr addrspace(1) %inner
small:
  call void @collect()
  %same = inttoptr i64 %bits to ptr addrspace(1)
  ret ptr addrspace(1) %same
}

define ptr addrspace(1) @any_tag(ptr addrspace(1) %object, i64 %kind) gc "statepoint-example" {
  %tag = and i64 %kind, 6
  %tagged = getelementptr i8, ptr addrspace(1) %object, i64 %tag
  ret ptr addrspace(1) %tagged
}

define ptr addrspace(1) @slot_between_safepoints(ptr addrspace(1) %value) gc "statepoint-example" {
  %slot = alloca ptr addrspace(1)
  store ptr addrspace(1) null, ptr %slot
  call void @collect()
  %none = load ptr addrspace(1), ptr %slot
  store ptr addrspace(1) %value, ptr %slot
  %again = load ptr addrspace(1), ptr %slot
  call void @collect()
  ret ptr addrspace(1) %again
}

define void @globals(ptr addrspace(1) %value) gc "statepoint-example" {
  call void @register_root(ptr @registered)
  store ptr addrspace(1) %value, ptr @registered
  store ptr addrspace(1) %value, ptr @listed
  store ptr addrspace(1) inttoptr (i64 3 to ptr addrspace(1)), ptr @counter
  ret void
}

define ptr addrspace(1) @shadow_stack(ptr addrspace(1) %value) gc "shadow-stack" {
  %root = alloca ptr addrspace(1)
  call void @llvm.gcroot(ptr %root, ptr null)
  store ptr addrspace(1) %value, ptr %root
  call void @collect()
  %again = load ptr addrspace(1), ptr %root
  ret ptr addrspace(1) %again
}
