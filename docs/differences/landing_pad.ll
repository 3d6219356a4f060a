; %box is used in a landing pad of the type that C++ front ends write.
; Look for whether it can be relocated there. Should print 42.

declare ptr addrspace(1) @rw_alloc(i64, i64)
declare void @rw_print_i64(i64) "gc-leaf-function"
declare void @rw_throw(ptr addrspace(1))
declare i32 @__gxx_personality_v0(...)

define i32 @main() gc "statepoint-example" personality ptr @__gxx_personality_v0 {
entry:
  %box = call ptr addrspace(1) @rw_alloc(i64 0, i64 8)
  store i64 42, ptr addrspace(1) %box
  invoke void @rw_throw(ptr addrspace(1) null) to label %returned unwind label %caught
returned:
  ret i32 1
caught:
  %exception = landingpad { ptr, i32 } catch ptr null
  %value = load i64, ptr addrspace(1) %box
  call void @rw_print_i64(i64 %value)
  ret i32 0
}
