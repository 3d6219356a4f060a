; The runtime reads %field during the call, so it is paired with its base and not recomputed.
define void @interior(ptr addrspace(1) %obj) gc "statepoint-example" {
  %field = getelementptr i64, ptr addrspace(1) %obj, i64 1
  call void @collect() [ "deopt"(i32 3, ptr addrspace(1) %field) ]
  ret void
}

define void @inside_struct(ptr addrspace(1) %obj) gc "statepoint-example" {
  %field = getelementptr i64, ptr addrspace(1) %obj, i64 1
  %pair = insertvalue { i64, ptr addrspace(1) } { i64 5, ptr addrspace(1) poison }, ptr addrspace(1) %field, 1
  call void @collect() [ "deopt"({ i64, ptr addrspace(1) } %pair) ]
  ret void
}

define i32 @leave(ptr addrspace(1) %obj) gc "statepoint-example" {
  %result = call i32 (...) @llvm.experimental.deoptimize.i32(i32 1) [ "deopt"(ptr addrspace(1) %obj) ]
  ret i32 %result
}

declare i32 @llvm.experimental.deoptimize.i32(...)
declare void @collect()
