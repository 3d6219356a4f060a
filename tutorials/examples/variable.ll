; A local variable as a simple front end writes it: an alloca, with loads and stores.

declare ptr addrspace(1) @rw_alloc(i64, i64)
declare void @rw_collect()

define ptr addrspace(1) @or_new(ptr addrspace(1) %given) gc "statepoint-example" {
entry:
  %variable = alloca ptr addrspace(1)
  store ptr addrspace(1) %given, ptr %variable
  %missing = icmp eq ptr addrspace(1) %given, null
  br i1 %missing, label %make, label %done

make:
  %new = call ptr addrspace(1) @rw_alloc(i64 0, i64 8)
  store ptr addrspace(1) %new, ptr %variable
  br label %done

done:
  call void @rw_collect()
  %result = load ptr addrspace(1), ptr %variable
  ret ptr addrspace(1) %result
}
