; Calls of `setjmp` that leave no reference stale.
declare ptr addrspace(1) @rw_alloc(i64, i64)
declare i32 @_setjmp(ptr) returns_twice
declare void @longjmp(ptr, i32) noreturn
declare void @work(ptr)

define i64 @in_a_volatile_local(ptr %buffer, ptr addrspace(1) %obj) gc "statepoint-example" {
  %local = alloca ptr addrspace(1)
  store volatile ptr addrspace(1) %obj, ptr %local
  %status = call i32 @_setjmp(ptr %buffer)
  call void @work(ptr %buffer)
  %again = load volatile ptr addrspace(1), ptr %local
  %value = load i64, ptr addrspace(1) %again
  ret i64 %value
}

define void @only_on_the_first_return(ptr %buffer) gc "statepoint-example" {
  br label %try
try:
  %fresh = call ptr addrspace(1) @rw_alloc(i64 0, i64 8)
  store i64 0, ptr addrspace(1) %fresh
  %status = call i32 @_setjmp(ptr %buffer)
  %jumped = icmp ne i32 %status, 0
  br i1 %jumped, label %try, label %body
body:
  call void @work(ptr %buffer)
  store i64 1, ptr addrspace(1) %fresh
  ret void
}

define void @only_in_case_zero(ptr %buffer, ptr addrspace(1) %obj) gc "statepoint-example" {
  %status = call i32 @_setjmp(ptr %buffer)
  switch i32 %status, label %done [i32 1, label %done  i32 0, label %body]
body:
  call void @work(ptr %buffer)
  store i64 1, ptr addrspace(1) %obj
  br label %done
done:
  ret void
}

define i1 @made_later_or_only_tested(ptr %buffer, ptr addrspace(1) %obj) gc "statepoint-example" {
  %status = call i32 @_setjmp(ptr %buffer)
  %later = call ptr addrspace(1) @rw_alloc(i64 0, i64 8)
  call void @work(ptr %buffer)
  store i64 1, ptr addrspace(1) %later
  %is_null = icmp eq ptr addrspace(1) %obj, null
  ret i1 %is_null
}

define void @nothing_collects(ptr %buffer, ptr addrspace(1) %obj) gc "statepoint-example" {
  %status = call i32 @_setjmp(ptr %buffer)
  store i64 1, ptr addrspace(1) %obj
  call void @longjmp(ptr %buffer, i32 1)
  unreachable
}
