; References that a `longjmp` brings back as they were at the `setjmp`.
declare ptr addrspace(1) @rw_alloc(i64, i64)
declare i32 @_setjmp(ptr) returns_twice
declare i32 @getcontext(ptr)
declare void @longjmp(ptr, i32) noreturn
declare void @work(ptr)

define i64 @in_the_handler(ptr %buffer) gc "statepoint-example" {
  %local = alloca ptr addrspace(1)
  %keep = call ptr addrspace(1) @rw_alloc(i64 0, i64 8)
  store ptr addrspace(1) %keep, ptr %local
  %status = call i32 @_setjmp(ptr %buffer)
  %jumped = icmp ne i32 %status, 0
  br i1 %jumped, label %handler, label %body
handler:
  %again = load ptr addrspace(1), ptr %local
  %value = load i64, ptr addrspace(1) %again
  ret i64 %value
body:
  %other = call ptr addrspace(1) @rw_alloc(i64 0, i64 16)
  call void @longjmp(ptr %buffer, i32 1)
  unreachable
}

; The second return leads round the loop to the first.
define void @on_the_next_try(ptr %buffer, ptr addrspace(1) %task) gc "statepoint-example" {
  br label %try
try:
  %status = call i32 @_setjmp(ptr %buffer)
  switch i32 %status, label %try [i32 0, label %body]
body:
  store i64 1, ptr addrspace(1) %task
  call void @work(ptr %buffer)
  ret void
}

define ptr addrspace(1) @through_a_phi(ptr %buffer, ptr addrspace(1) %old) gc "statepoint-example" {
entry:
  %status = call i32 @_setjmp(ptr %buffer)
  %first = icmp eq i32 %status, 0
  br i1 %first, label %body, label %done
body:
  %new = call ptr addrspace(1) @rw_alloc(i64 0, i64 8)
  call void @work(ptr %buffer)
  br label %done
done:
  %result = phi ptr addrspace(1) [%old, %entry], [%new, %body]
  ret ptr addrspace(1) %result
}

; This one gives 0 both times.
define void @not_a_setjmp(ptr %context, ptr addrspace(1) %obj) gc "statepoint-example" {
  %status = call i32 @getcontext(ptr %context) returns_twice
  %worked = icmp eq i32 %status, 0
  br i1 %worked, label %body, label %done
body:
  store i64 1, ptr addrspace(1) %obj
  call void @work(ptr %context)
  br label %done
done:
  ret void
}

; Both returns run the code before the test.
define void @before_the_test(ptr %buffer, ptr addrspace(1) %early) gc "statepoint-example" {
  %status = call i32 @_setjmp(ptr %buffer)
  store i64 1, ptr addrspace(1) %early
  %first = icmp eq i32 %status, 0
  br i1 %first, label %body, label %done
body:
  call void @work(ptr %buffer)
  br label %done
done:
  ret void
}
