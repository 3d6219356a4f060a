; The smallest stack map worth reading: one function, one record, one root.

declare void @rw_collect()

define ptr addrspace(1) @keep(ptr addrspace(1) %box) gc "statepoint-example" {
entry:
  call void @rw_collect()
  ret ptr addrspace(1) %box
}
