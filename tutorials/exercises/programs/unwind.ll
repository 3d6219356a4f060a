; A reference is used on both ways out of an invoke.
define void @try(ptr addrspace(1) %a, i1 %throws) gc "statepoint-example" personality ptr @__gxx_personality_v0 {
  invoke void @risky(i1 %throws) to label %returned unwind label %caught
returned:
  call void @show(ptr addrspace(1) %a)
  ret void
caught:
  %pad = landingpad { ptr, i32 } catch ptr null
  call void @show(ptr addrspace(1) %a)
  ret void
}

define void @risky(i1 %throws) gc "statepoint-example" {
  %payload = call ptr addrspace(1) @box(i64 0)
  br i1 %throws, label %throw, label %return
throw:
  call void @rw_throw(ptr addrspace(1) %payload)
  unreachable
return:
  ret void
}

define i32 @main() gc "statepoint-example" {
  %a = call ptr addrspace(1) @box(i64 10)
  call void @try(ptr addrspace(1) %a, i1 false)
  call void @try(ptr addrspace(1) %a, i1 true)
  ret i32 0
}
