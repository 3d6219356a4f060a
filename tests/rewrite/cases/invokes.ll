; Each edge relocates what it needs.
define ptr addrspace(1) @both_edges(ptr addrspace(1) %normal, ptr addrspace(1) %thrown) gc "statepoint-example" personality ptr @personality {
entry:
  %fresh = invoke ptr addrspace(1) @make() to label %ok unwind label %pad
ok:
  store ptr addrspace(1) %normal, ptr addrspace(1) %fresh
  ret ptr addrspace(1) %fresh
pad:
  %token = landingpad token cleanup
  ret ptr addrspace(1) %thrown
}

define ptr addrspace(1) @shared_blocks(ptr addrspace(1) %a, ptr addrspace(1) %b, i1 %c) gc "statepoint-example" personality ptr @personality {
entry:
  br i1 %c, label %left, label %right
left:
  %x = invoke ptr addrspace(1) @make() to label %join unwind label %pad
right:
  invoke void @collect() to label %join unwind label %pad
join:
  %result = phi ptr addrspace(1) [ %x, %left ], [ %a, %right ]
  ret ptr addrspace(1) %result
pad:
  %which = phi ptr addrspace(1) [ %a, %left ], [ %b, %right ]
  %token = landingpad token cleanup
  ret ptr addrspace(1) %which
}

declare i32 @personality(...)
declare void @collect()
declare ptr addrspace(1) @make()
