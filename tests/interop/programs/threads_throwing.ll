; Each thread has a payload of its own, which stays a root while the others throw and collect.
; out: 5050 5050
declare ptr addrspace(1) @rw_alloc(i64, i64)
declare void @rw_collect()
declare void @rw_throw(ptr addrspace(1))
declare ptr addrspace(1) @rw_catch()
declare void @rw_print_i64(i64)
declare i32 @pthread_create(ptr, ptr, ptr, ptr)
declare i32 @pthread_join(i64, ptr)
declare i32 @__gxx_personality_v0(...)

define ptr @sum_thrown(ptr %unused) personality ptr @__gxx_personality_v0 {
entry:
  br label %loop
loop:
  %i = phi i64 [ 1, %entry ], [ %next, %caught ]
  %sum = phi i64 [ 0, %entry ], [ %more, %caught ]
  %box = call ptr addrspace(1) @rw_alloc(i64 0, i64 8)
  store i64 %i, ptr addrspace(1) %box
  invoke void @rw_throw(ptr addrspace(1) %box) to label %never unwind label %caught
never:
  unreachable
caught:
  %pad = landingpad { ptr, i32 } catch ptr null
  call void @rw_collect()
  %payload = call ptr addrspace(1) @rw_catch()
  %value = load i64, ptr addrspace(1) %payload
  %more = add i64 %sum, %value
  %next = add i64 %i, 1
  %again = icmp sle i64 %next, 100
  br i1 %again, label %loop, label %done
done:
  %result = inttoptr i64 %more to ptr
  ret ptr %result
}

define i32 @main() {
  %word = alloca i64
  call i32 @pthread_create(ptr %word, ptr null, ptr @sum_thrown, ptr null)
  %result = call ptr @sum_thrown(ptr null)
  %mine = ptrtoint ptr %result to i64
  %thread = load i64, ptr %word
  call i32 @pthread_join(i64 %thread, ptr %word)
  %theirs = load i64, ptr %word
  call void @rw_print_i64(i64 %mine)
  call void @rw_print_i64(i64 %theirs)
  ret i32 0
}
