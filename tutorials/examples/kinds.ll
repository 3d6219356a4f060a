; A record with every kind of location.
; explore with: --gc-registers=1

declare void @inspect(ptr)

define ptr addrspace(1) @kinds(ptr addrspace(1) %box, i32 %number) gc "statepoint-example" {
entry:
  %cell = alloca ptr addrspace(1)
  call void @inspect(ptr %cell) [ "deopt"(i64 -1, i64 10000000000, i32 %number) ]
  ret ptr addrspace(1) %box
}
