; ---- What all of the grader's programs may use ----

declare ptr addrspace(1) @rw_alloc(i64, i64)
declare void @rw_collect()
declare void @rw_safepoint()
declare void @rw_throw(ptr addrspace(1)) noreturn
declare void @rw_print_deopt_state()
declare void @rw_print_i64(i64) "gc-leaf-function"
declare i32 @__gxx_personality_v0(...)

; A new object of two words, which hold n and n + 1.
define ptr addrspace(1) @box(i64 %n) gc "statepoint-example" {
  %box = call ptr addrspace(1) @rw_alloc(i64 0, i64 16)
  store i64 %n, ptr addrspace(1) %box
  %second = getelementptr i64, ptr addrspace(1) %box, i64 1
  %next = add i64 %n, 1
  store i64 %next, ptr addrspace(1) %second
  ret ptr addrspace(1) %box
}

define void @show(ptr addrspace(1) %word) "gc-leaf-function" {
  %n = load i64, ptr addrspace(1) %word
  call void @rw_print_i64(i64 %n)
  ret void
}

define void @gc.safepoint_poll() {
  call void @rw_safepoint()
  ret void
}
