; Code that looks like a fault, and is none.
@scratch = internal global { i64, i64 } zeroinitializer
@tagged_root = internal global i64 0
declare void @rw_collect()
declare void @rw_add_root(ptr)
declare void @keep(ptr addrspace(1))
declare void @look(ptr addrspace(1)) "gc-leaf-function"
declare void @log(i64)
declare i64 @strlen(ptr)

define ptr addrspace(1) @round_trip_between_safepoints(ptr addrspace(1) %obj) gc "statepoint-example" {
  call void @rw_collect()
  %raw = addrspacecast ptr addrspace(1) %obj to ptr
  %length = call i64 @strlen(ptr %raw)
  %back = addrspacecast ptr %raw to ptr addrspace(1)
  call void @rw_collect()
  ret ptr addrspace(1) %back
}

define i8 @difference(ptr addrspace(1) %obj, i64 %i) gc "statepoint-example" {
  %cursor = getelementptr i8, ptr addrspace(1) %obj, i64 %i
  %end = ptrtoint ptr addrspace(1) %cursor to i64
  %start = ptrtoint ptr addrspace(1) %obj to i64
  %offset = sub i64 %end, %start
  call void @rw_collect()
  %moved = ptrtoint ptr addrspace(1) %obj to i64
  %sum = add i64 %moved, %offset
  %raw = inttoptr i64 %sum to ptr
  %byte = load i8, ptr %raw
  ret i8 %byte
}

define i8 @hash(ptr addrspace(1) %obj, ptr %table) gc "statepoint-example" {
  %bits = ptrtoint ptr addrspace(1) %obj to i64
  %hash = lshr i64 %bits, 3
  call void @log(i64 %hash)
  %slot = getelementptr i8, ptr %table, i64 %hash
  %byte = load i8, ptr %slot
  ret i8 %byte
}

define internal i64 @identity(i64 %x) gc "statepoint-example" {
  ret i64 %x
}

; Only the first call is given the address, and neither can collect.
define ptr addrspace(1) @one_callee_two_uses(ptr addrspace(1) %obj, i64 %handle) gc "statepoint-example" {
  %bits = ptrtoint ptr addrspace(1) %obj to i64
  %same = call i64 @identity(i64 %bits)
  %other = call i64 @identity(i64 %handle)
  %back = inttoptr i64 %same to ptr addrspace(1)
  call void @rw_collect()
  %raw = inttoptr i64 %other to ptr
  store i8 0, ptr %raw
  ret ptr addrspace(1) %back
}

define ptr addrspace(1) @parked_briefly(ptr addrspace(1) %obj) gc "statepoint-example" {
  call void @rw_collect()
  %bits = ptrtoint ptr addrspace(1) %obj to i64
  store i64 %bits, ptr @scratch
  %again = load i64, ptr @scratch
  %back = inttoptr i64 %again to ptr addrspace(1)
  call void @rw_collect()
  %neighbour = load i64, ptr getelementptr (i8, ptr @scratch, i64 8)
  %raw = inttoptr i64 %neighbour to ptr
  store i8 0, ptr %raw
  ret ptr addrspace(1) %back
}

define ptr addrspace(1) @parked_in_a_root(ptr addrspace(1) %obj) gc "statepoint-example" {
  call void @rw_add_root(ptr @tagged_root)
  %bits = ptrtoint ptr addrspace(1) %obj to i64
  store i64 %bits, ptr @tagged_root
  call void @rw_collect()
  %again = load i64, ptr @tagged_root
  %back = inttoptr i64 %again to ptr addrspace(1)
  ret ptr addrspace(1) %back
}

define internal void @clear(ptr addrspace(1) %field) gc "statepoint-example" {
  store i64 0, ptr addrspace(1) %field
  ret void
}

define void @interior_kept_at_home(ptr addrspace(1) %obj) gc "statepoint-example" {
  %local = alloca ptr addrspace(1)
  %field = getelementptr i8, ptr addrspace(1) %obj, i64 8
  store ptr addrspace(1) %field, ptr %local
  call void @look(ptr addrspace(1) %field)
  call void @clear(ptr addrspace(1) %field)
  store ptr addrspace(1) %obj, ptr %local
  %base = load ptr addrspace(1), ptr %local
  call void @keep(ptr addrspace(1) %base)
  %start = getelementptr i8, ptr addrspace(1) %field, i64 -8
  call void @keep(ptr addrspace(1) %start)
  ret void
}

define ptr addrspace(1) @base_lane(ptr addrspace(1) %obj) gc "statepoint-example" {
  %field = getelementptr i8, ptr addrspace(1) %obj, i64 8
  %one = insertelement <2 x ptr addrspace(1)> poison, ptr addrspace(1) %field, i32 0
  %both = insertelement <2 x ptr addrspace(1)> %one, ptr addrspace(1) %obj, i32 1
  %swapped = shufflevector <2 x ptr addrspace(1)> %both, <2 x ptr addrspace(1)> poison,
                           <2 x i32> <i32 1, i32 0>
  %lane = extractelement <2 x ptr addrspace(1)> %swapped, i32 0
  ret ptr addrspace(1) %lane
}

define ptr addrspace(1) @unmarked_but_never_collects(ptr addrspace(1) %obj) {
  %same = call i64 @identity(i64 1)
  ret ptr addrspace(1) %obj
}

define void @true_leaf() "gc-leaf-function" {
  %same = call i64 @identity(i64 1)
  ret void
}

; @reads_slot sees both slots, but only the one that is a root ever meets a collection.
define i64 @reads_slot(ptr %slot) "gc-leaf-function" {
  %obj = load ptr addrspace(1), ptr %slot
  %value = load i64, ptr addrspace(1) %obj
  ret i64 %value
}

define i64 @slot_in_leaf(ptr addrspace(1) %obj) "gc-leaf-function" {
  %slot = alloca ptr addrspace(1)
  store ptr addrspace(1) %obj, ptr %slot
  %value = call i64 @reads_slot(ptr %slot)
  ret i64 %value
}

declare ptr addrspace(1) @fresh_object()

define i64 @slot_that_is_a_root() gc "statepoint-example" {
  %slot = alloca ptr addrspace(1)
  %obj = call ptr addrspace(1) @fresh_object()
  store ptr addrspace(1) %obj, ptr %slot
  %value = call i64 @reads_slot(ptr %slot)
  ret i64 %value
}

; How clang 14 passes a struct on the heap by value. The callee reads its own copy.
define i64 @reads_copy(ptr byval([3 x i64]) %copy) gc "statepoint-example" {
  call void @rw_collect()
  %value = load i64, ptr %copy
  ret i64 %value
}

define i64 @passes_copy(ptr addrspace(1) %obj) gc "statepoint-example" {
  %raw = addrspacecast ptr addrspace(1) %obj to ptr
  %value = call i64 @reads_copy(ptr byval([3 x i64]) %raw)
  ret i64 %value
}
