; A reference that only the exception handler needs.

declare ptr addrspace(1) @rw_alloc(i64, i64)
declare void @rw_throw(ptr addrspace(1))
declare void @rw_print_i64(i64) "gc-leaf-function"
declare i32 @__gxx_personality_v0(...)

define void @fail() gc "statepoint-example" {
entry:
  %error = call ptr addrspace(1) @rw_alloc(i64 0, i64 8)
  call void @rw_throw(ptr addrspace(1) %error)
  unreachable
}

define i32 @main() gc "statepoint-example" personality ptr @__gxx_personality_v0 {
entry:
  %fallback = call ptr addrspace(1) @rw_alloc(i64 0, i64 8)
  store i64 42, ptr addrspace(1) %fallback
  invoke void @fail() to label %fine unwind label %caught

fine:
  ret i32 1

caught:
  %pad = landingpad token catch ptr null
  %value = load i64, ptr addrspace(1) %fallback
  call void @rw_print_i64(i64 %value)
  ret i32 0
}
