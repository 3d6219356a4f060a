; Comes before each file of ../programs.
target triple = "x86_64-pc-linux-gnu"

declare ptr addrspace(1) @rw_alloc(i64, i64)
declare void @rw_collect()
declare void @rw_safepoint()
declare void @rw_add_root(ptr) "gc-leaf-function"
declare void @rw_print_i64(i64) "gc-leaf-function"
declare void @rw_print_f64(double) "gc-leaf-function"
declare void @rw_throw(ptr addrspace(1)) noreturn
declare ptr addrspace(1) @rw_catch() "gc-leaf-function"
declare void @rw_print_deopt_state()
declare void @rw_patch_call(i64, i64, ptr) "gc-leaf-function"
declare i32 @__gxx_personality_v0(...)
@rw_poll_requested = external global i8

define internal ptr addrspace(1) @box(i64 %value) gc "statepoint-example" {
  %box = call ptr addrspace(1) @rw_alloc(i64 0, i64 8)
  store i64 %value, ptr addrspace(1) %box
  ret ptr addrspace(1) %box
}

define internal ptr addrspace(1) @cons(ptr addrspace(1) %next, i64 %value) gc "statepoint-example" {
  %node = call ptr addrspace(1) @rw_alloc(i64 1, i64 8)
  %field = getelementptr i64, ptr addrspace(1) %node, i64 1
  store ptr addrspace(1) %next, ptr addrspace(1) %node
  store i64 %value, ptr addrspace(1) %field
  ret ptr addrspace(1) %node
}

define internal void @show(ptr addrspace(1) %p) "gc-leaf-function" {
  %value = load i64, ptr addrspace(1) %p
  call void @rw_print_i64(i64 %value)
  ret void
}

