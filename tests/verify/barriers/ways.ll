; Like ways.c, for what C can't say.
; ways: 8
declare ptr addrspace(1) @rw_alloc(i64, i64)
declare void @rw_collect()
declare void @rw_print_i64(i64)
declare i32 @atoi(ptr)
declare ptr @memcpy(ptr, ptr, i64)
declare i32 @__gcc_personality_v0(...)
declare void @llvm.memcpy.element.unordered.atomic.p1.p1.i32(ptr addrspace(1), ptr addrspace(1), i32, i32)

define void @vector(ptr addrspace(1) %old, ptr addrspace(1) %young) gc "statepoint-example" {
  %both = insertelement <2 x ptr addrspace(1)> zeroinitializer, ptr addrspace(1) %young, i32 1
  store <2 x ptr addrspace(1)> %both, ptr addrspace(1) %old, align 8
  ret void
}

define void @aggregate(ptr addrspace(1) %old, ptr addrspace(1) %young) gc "statepoint-example" {
  %both = insertvalue [2 x ptr addrspace(1)] zeroinitializer, ptr addrspace(1) %young, 1
  store [2 x ptr addrspace(1)] %both, ptr addrspace(1) %old
  ret void
}

define void @leaf_without_strategy(ptr addrspace(1) %old, ptr addrspace(1) %young) "gc-leaf-function" {
  %field = getelementptr i8, ptr addrspace(1) %old, i64 8
  store atomic ptr addrspace(1) %young, ptr addrspace(1) %field release, align 8
  ret void
}

define void @exchange(ptr addrspace(1) %old, ptr addrspace(1) %young) gc "statepoint-example" {
  %field = getelementptr i8, ptr addrspace(1) %old, i64 8
  %was = atomicrmw xchg ptr addrspace(1) %field, ptr addrspace(1) %young seq_cst
  ret void
}

define void @compare_exchange(ptr addrspace(1) %old, ptr addrspace(1) %young) gc "statepoint-example" {
  %field = getelementptr i8, ptr addrspace(1) %old, i64 8
  %was = cmpxchg ptr addrspace(1) %field, ptr addrspace(1) null, ptr addrspace(1) %young seq_cst seq_cst
  ret void
}

define void @element_atomic(ptr addrspace(1) %old, ptr addrspace(1) %young) gc "statepoint-example" {
  %from = call ptr addrspace(1) @rw_alloc(i64 2, i64 0)
  %to = getelementptr i8, ptr addrspace(1) %old, i64 8
  %raw = getelementptr i8, ptr addrspace(1) %from, i64 8
  %box = call ptr addrspace(1) @box()
  store ptr addrspace(1) %box, ptr addrspace(1) %raw
  call void @llvm.memcpy.element.unordered.atomic.p1.p1.i32(ptr addrspace(1) align 8 %to, ptr addrspace(1) align 8 %raw, i32 8, i32 8)
  ret void
}

define void @set(ptr sret([2 x ptr addrspace(1)]) %out, ptr addrspace(1) %young) "gc-leaf-function" {
  %field = getelementptr i8, ptr %out, i64 8
  store ptr addrspace(1) %young, ptr %field
  ret void
}

define void @struct_return(ptr addrspace(1) %old, ptr addrspace(1) %young) gc "statepoint-example" {
  %out = addrspacecast ptr addrspace(1) %old to ptr
  call void @set(ptr sret([2 x ptr addrspace(1)]) %out, ptr addrspace(1) %young)
  ret void
}

; The barrier needs a block of its own on the normal edge.
define void @invoked(ptr addrspace(1) %old, ptr addrspace(1) %young) gc "statepoint-example" personality ptr @__gcc_personality_v0 {
entry:
  %local = alloca ptr addrspace(1)
  store ptr addrspace(1) %young, ptr %local
  %field = getelementptr i8, ptr addrspace(1) %old, i64 8
  %to = addrspacecast ptr addrspace(1) %field to ptr
  %is_null = icmp eq ptr addrspace(1) %young, null
  br i1 %is_null, label %done, label %copy
copy:
  %same = invoke ptr @memcpy(ptr %to, ptr %local, i64 8) to label %done unwind label %pad
done:
  %unused = phi i32 [ 0, %entry ], [ 1, %copy ]
  ret void
pad:
  %thrown = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %thrown
}

@ways = constant [8 x ptr] [ptr @vector, ptr @aggregate, ptr @leaf_without_strategy, ptr @exchange,
    ptr @compare_exchange, ptr @element_atomic, ptr @struct_return, ptr @invoked]

define ptr addrspace(1) @box() gc "statepoint-example" {
  %box = call ptr addrspace(1) @rw_alloc(i64 0, i64 8)
  store i64 42, ptr addrspace(1) %box
  ret ptr addrspace(1) %box
}

define i32 @main(i32 %count, ptr %arguments) gc "statepoint-example" {
  %argument = getelementptr ptr, ptr %arguments, i64 1
  %text = load ptr, ptr %argument
  %index = call i32 @atoi(ptr %text)
  %entry = getelementptr ptr, ptr @ways, i32 %index
  %way = load ptr, ptr %entry
  %old = call ptr addrspace(1) @rw_alloc(i64 2, i64 0)
  call void @rw_collect()
  %young = call ptr addrspace(1) @box()
  call void %way(ptr addrspace(1) %old, ptr addrspace(1) %young)
  call ptr addrspace(1) @box()
  call ptr addrspace(1) @box()
  %field = getelementptr i8, ptr addrspace(1) %old, i64 8
  %box = load ptr addrspace(1), ptr addrspace(1) %field
  %value = load i64, ptr addrspace(1) %box
  call void @rw_print_i64(i64 %value)
  ret i32 0
}
