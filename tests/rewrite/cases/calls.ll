define ptr addrspace(1) @leaves(ptr addrspace(1) %obj, ptr %text) gc "statepoint-example" {
  call void @collect() "gc-leaf-function"
  call i64 @strlen(ptr %text)
  call void @llvm.assume(i1 true)
  ret ptr addrspace(1) %obj
}

; The program's own function is no leaf, whatever its name.
define void @free(ptr %p) gc "statepoint-example" {
  call void %p()
  ret void
}

define ptr addrspace(1) @own_free(ptr addrspace(1) %obj) gc "statepoint-example" {
  tail call void @free(ptr null)
  ret ptr addrspace(1) %obj
}

define ptr addrspace(1) @must_tail(ptr addrspace(1) %obj) gc "statepoint-example" {
  %result = musttail call ptr addrspace(1) @own_free(ptr addrspace(1) %obj)
  ret ptr addrspace(1) %result
}

define void @options(i32 %n) gc "statepoint-example" {
  call void @collect() "statepoint-id"="7" "statepoint-num-patch-bytes"="16"
  call void @collect() [ "gc-transition"(i32 %n) ]
  call void @collect() "deopt-lowering"="live-in" [ "deopt"(i32 %n) ]
  ret void
}

define i8 @declared_extension(i8 %n) gc "statepoint-example" {
  %result = call i8 @narrow(i8 %n, i16 zeroext 1)
  ret i8 %result
}

define ptr addrspace(1) @no_strategy(ptr addrspace(1) %obj) {
  call void @collect()
  ret ptr addrspace(1) %obj
}

declare i64 @strlen(ptr)
declare void @llvm.assume(i1)
declare zeroext i8 @narrow(i8 signext, i16)
declare void @collect()
