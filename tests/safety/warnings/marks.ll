; Marks that are missing or false.
declare ptr addrspace(1) @rw_alloc(i64, i64)

define internal void @grow() gc "statepoint-example" {
  %new = call ptr addrspace(1) @rw_alloc(i64 0, i64 8)
  ret void
}

define ptr addrspace(1) @unmarked(ptr addrspace(1) %obj) {
  %local = alloca ptr addrspace(1)
  store ptr addrspace(1) %obj, ptr %local
  call void @grow()
  %again = load ptr addrspace(1), ptr %local
  ret ptr addrspace(1) %again
}

define void @false_leaf() "gc-leaf-function" gc "statepoint-example" {
  call void @grow()
  ret void
}

define ptr addrspace(1) @trusts_the_function(ptr addrspace(1) %first) gc "statepoint-example" {
  call void @false_leaf()
  ret ptr addrspace(1) %first
}

define ptr addrspace(1) @trusts_the_call(ptr addrspace(1) %second) gc "statepoint-example" {
  call void @grow() "gc-leaf-function"
  ret ptr addrspace(1) %second
}
