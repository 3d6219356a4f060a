declare i32 @pthread_mutex_lock(ptr) "gc-leaf-function"
declare i32 @pthread_spin_trylock(ptr)
declare i32 @usleep(i32)
declare ptr addrspace(1) @read(i32)
declare void @qsort(ptr, i64, i64, ptr)
declare token @llvm.experimental.gc.statepoint.p0(i64, i32, ptr, i32, i32, ...)

define internal void @short_loop() {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %next = add i8 %i, 1
  %again = icmp ult i8 %next, 9
  br i1 %again, label %loop, label %done
done:
  ret void
}

define internal void @recursive() {
  musttail call void @recursive()
  ret void
}

define weak void @replaceable() {
  ret void
}

define void @loops(ptr %lock, i1 %again) gc "statepoint-example" {
entry:
  br label %unsure
unsure:
  call i32 @pthread_spin_trylock(ptr %lock)
  call void @replaceable()
  call void @short_loop()
  call ptr addrspace(1) @read(i32 0)
  br i1 %again, label %unsure, label %calls
calls:
  call void @recursive()
  br i1 %again, label %calls, label %blocks
blocks:
  call i32 @pthread_mutex_lock(ptr %lock)
  br label %blocks
}

define i32 @jumps_to_library(i32 %time) {
  %result = musttail call i32 @usleep(i32 %time)
  ret i32 %result
}

define void @by_hand() gc "statepoint-example" {
  call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 0, i32 0, ptr elementtype(i32 (i32)) @usleep, i32 1, i32 0, i32 1, i32 0, i32 0)
  ret void
}

define void @leaf() "gc-leaf-function" {
  call void @under_leaf()
  ret void
}

define void @under_leaf() {
  ret void
}

define void @marked_at_its_call() {
  ret void
}

define i64 @takes_reference(ptr addrspace(1) %field) {
  %value = load i64, ptr addrspace(1) %field
  ret i64 %value
}

define internal i32 @compare(ptr %a, ptr %b) {
  ret i32 0
}

define internal void @foreign() {
  ret void
}

define internal void @calls(ptr %array) gc "statepoint-example" {
  call void @marked_at_its_call() "gc-leaf-function"
  call void @qsort(ptr %array, i64 1, i64 1, ptr @compare)
  call void @foreign() [ "gc-transition"() ]
  ret void
}
