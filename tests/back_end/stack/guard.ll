; A thread whose stack lies just above a guard page, with other memory just below that:
;
;     256 KB of neighbour | 4 KB of guard | 256 KB of stack
;
; With no argument it asks for 384 KB of stack, and must die on the guard page before it writes to
; the neighbour. With an argument it asks for a size that fits.

@intact = constant [24 x i8] c"the neighbour is intact\00"
@harmed = constant [24 x i8] c"the neighbour is harmed\00"

declare ptr @mmap(ptr, i64, i32, i32, i32, i64)
declare i32 @mprotect(ptr, i64, i32)
declare i32 @pthread_attr_init(ptr)
declare i32 @pthread_attr_setstack(ptr, ptr, i64)
declare i32 @pthread_create(ptr, ptr, ptr, ptr)
declare i32 @pthread_join(i64, ptr)
declare ptr @memchr(ptr, i32, i64)
declare i32 @puts(ptr)

define ptr @grow(ptr %argument) {
  %bytes = ptrtoint ptr %argument to i64
  %buffer = alloca i8, i64 %bytes
  store volatile i8 1, ptr %buffer
  ret ptr null
}

define i32 @main(i32 %count) {
  %attributes = alloca [128 x i8], align 16
  %thread = alloca i64
  %neighbour = call ptr @mmap(ptr null, i64 528384, i32 3, i32 34, i32 -1, i64 0)
  %guard = getelementptr i8, ptr %neighbour, i64 262144
  %stack = getelementptr i8, ptr %guard, i64 4096
  call i32 @mprotect(ptr %guard, i64 4096, i32 0)
  call i32 @pthread_attr_init(ptr %attributes)
  call i32 @pthread_attr_setstack(ptr %attributes, ptr %stack, i64 262144)
  %fits = icmp sgt i32 %count, 1
  %bytes = select i1 %fits, i64 200001, i64 393216
  %argument = inttoptr i64 %bytes to ptr
  call i32 @pthread_create(ptr %thread, ptr %attributes, ptr @grow, ptr %argument)
  %id = load i64, ptr %thread
  call i32 @pthread_join(i64 %id, ptr null)
  %written = call ptr @memchr(ptr %neighbour, i32 1, i64 262144)
  %is_intact = icmp eq ptr %written, null
  %verdict = select i1 %is_intact, ptr @intact, ptr @harmed
  call i32 @puts(ptr %verdict)
  ret i32 0
}
