; Hand-written statepoints that forget a reference.
declare void @left()
declare void @right()
declare token @llvm.experimental.gc.statepoint.p0(i64, i32, ptr, i32, i32, ...)
declare ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token, i32, i32)

define i8 @on_one_path(ptr addrspace(1) %obj, i1 %c) gc "statepoint-example" {
entry:
  %field = getelementptr i8, ptr addrspace(1) %obj, i64 8
  %t = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(
      i64 0, i32 0, ptr elementtype(void ()) @left, i32 0, i32 0, i32 0, i32 0) [ "gc-live"(ptr addrspace(1) %obj) ]
  %moved = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %t, i32 0, i32 0)
  br i1 %c, label %again, label %join
again:
  %u = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(
      i64 0, i32 0, ptr elementtype(void ()) @right, i32 0, i32 0, i32 0, i32 0)
  br label %join
join:
  %is_null = icmp eq ptr addrspace(1) %field, null
  %next = getelementptr i8, ptr addrspace(1) %field, i64 1
  store i8 0, ptr addrspace(1) %next
  store i8 1, ptr addrspace(1) %next
  %byte = load i8, ptr addrspace(1) %moved
  ret i8 %byte
}

define void @round_a_loop(ptr addrspace(1) %obj) gc "statepoint-example" {
entry:
  br label %loop
loop:
  store i8 0, ptr addrspace(1) %obj
  %t = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(
      i64 0, i32 0, ptr elementtype(void ()) @left, i32 0, i32 0, i32 0, i32 0)
  br label %loop
}

define ptr addrspace(1) @on_no_feasible_path(ptr addrspace(1) %obj) gc "statepoint-example" {
entry:
  br i1 true, label %join, label %never
never:
  %t = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(
      i64 0, i32 0, ptr elementtype(void ()) @left, i32 0, i32 0, i32 0, i32 0)
  br label %join
join:
  ret ptr addrspace(1) %obj
}

define void @in_a_local(ptr addrspace(1) %obj) gc "statepoint-example" {
  %local = alloca ptr addrspace(1)
  store ptr addrspace(1) %obj, ptr %local
  %t = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(
      i64 0, i32 0, ptr elementtype(void ()) @left, i32 0, i32 0, i32 0, i32 0)
  %again = load ptr addrspace(1), ptr %local
  store i8 0, ptr addrspace(1) %again
  ret void
}
