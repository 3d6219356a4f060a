; LLVM's verifier has no spelling for these.
define void @ordinary_pad(ptr addrspace(1) %obj) gc "statepoint-example" personality ptr @personality {
entry:
  invoke void @collect() to label %next unwind label %pad
next:
  invoke void @collect() to label %done unwind label %pad
done:
  ret void
pad:
  %exception = landingpad { ptr, i32 } cleanup
  store i64 0, ptr addrspace(1) %obj
  resume { ptr, i32 } %exception
}

define i32 @variadic_result(ptr addrspace(1) %obj) gc "statepoint-example" {
  %n = call i32 (i32, ...) @variadic(i32 1, double 2.0)
  store i32 %n, ptr addrspace(1) %obj
  ret i32 %n
}

declare i32 @personality(...)
declare i32 @variadic(i32, ...)
declare void @collect()
