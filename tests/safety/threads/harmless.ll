declare ptr addrspace(1) @rw_alloc(i64, i64)
declare i32 @pthread_create(ptr, ptr, ptr, ptr)
declare i32 @pthread_mutex_lock(ptr)
declare i32 @pthread_mutex_unlock(ptr)
declare i32 @pthread_cond_wait(ptr, ptr)
declare i32 @pthread_cond_signal(ptr)
declare i64 @read(i32, ptr, i64)
declare i64 @write(i32, ptr addrspace(1), i64)

; Every call that can block is handed an address in the object, and so pins it.
define void @monitor(ptr addrspace(1) %object, i1 %again) gc "statepoint-example" {
entry:
  %mutex = addrspacecast ptr addrspace(1) %object to ptr
  %condition = getelementptr i8, ptr %mutex, i64 40
  call i32 @pthread_mutex_lock(ptr %mutex)
  br label %wait
wait:
  call i32 @pthread_cond_wait(ptr %condition, ptr %mutex)
  br i1 %again, label %wait, label %done
done:
  call i32 @pthread_cond_signal(ptr %condition)
  call i32 @pthread_mutex_unlock(ptr %mutex)
  ret void
}

define i8 @echo(ptr addrspace(1) %buffer) gc "statepoint-example" {
  %second = getelementptr i8, ptr addrspace(1) %buffer, i64 1
  %plain = addrspacecast ptr addrspace(1) %buffer to ptr
  call i64 @read(i32 0, ptr %plain, i64 2)
  call i64 @write(i32 1, ptr addrspace(1) %second, i64 1)
  %first = load i8, ptr %plain
  ret i8 %first
}

declare ptr @rw_call_blocking(ptr, ptr)
declare ptr @wait_for(ptr)

define void @own_transitions(ptr addrspace(1) %object) gc "statepoint-example" {
  %plain = addrspacecast ptr addrspace(1) %object to ptr
  call ptr @rw_call_blocking(ptr @wait_for, ptr %plain)
  call ptr @wait_for(ptr %plain) [ "gc-transition"() ]
  ret void
}

define internal ptr @start(ptr %argument) gc "statepoint-example" {
  %new = call ptr addrspace(1) @rw_alloc(i64 1, i64 0)
  %given = addrspacecast ptr %argument to ptr addrspace(1)
  store ptr addrspace(1) %given, ptr addrspace(1) %new
  %result = addrspacecast ptr addrspace(1) %new to ptr
  ret ptr %result
}

define void @starts_two(ptr %thread, ptr addrspace(1) %list) gc "statepoint-example" {
  %argument = addrspacecast ptr addrspace(1) %list to ptr
  call i32 @pthread_create(ptr %thread, ptr null, ptr @start, ptr %argument)
  call i32 @pthread_create(ptr %thread, ptr null, ptr @start, ptr %argument)
  ret void
}
