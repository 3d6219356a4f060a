; References in the lanes of vectors. Each function reads the second number of one of two objects.

declare ptr addrspace(1) @rw_alloc(i64, i64)
declare void @rw_collect()
declare void @rw_print_i64(i64) "gc-leaf-function"

; Only one lane is still wanted when the collector runs.
define i64 @one_lane(ptr addrspace(1) %a, ptr addrspace(1) %b, i64 %index) gc "statepoint-example" {
entry:
  %half = insertelement <2 x ptr addrspace(1)> poison, ptr addrspace(1) %a, i32 0
  %both = insertelement <2 x ptr addrspace(1)> %half, ptr addrspace(1) %b, i32 1
  %fields = getelementptr i64, <2 x ptr addrspace(1)> %both, i64 %index
  %swapped = shufflevector <2 x ptr addrspace(1)> %fields, <2 x ptr addrspace(1)> poison,
                           <2 x i32> <i32 1, i32 0>
  %field = extractelement <2 x ptr addrspace(1)> %swapped, i32 0
  call void @rw_collect()
  %number = load i64, ptr addrspace(1) %field
  ret i64 %number
}

; The whole vector crosses the collection. Lane 0 is a base, and lane 1 is not.
define i64 @mixed(ptr addrspace(1) %a, ptr addrspace(1) %b, i32 %lane) gc "statepoint-example" {
entry:
  %inside = getelementptr i64, ptr addrspace(1) %b, i64 1
  %half = insertelement <2 x ptr addrspace(1)> poison, ptr addrspace(1) %a, i32 0
  %both = insertelement <2 x ptr addrspace(1)> %half, ptr addrspace(1) %inside, i32 1
  call void @rw_collect()
  %chosen = extractelement <2 x ptr addrspace(1)> %both, i32 %lane
  %number = load i64, ptr addrspace(1) %chosen
  ret i64 %number
}

define ptr addrspace(1) @pair(i64 %second) gc "statepoint-example" {
entry:
  %pair = call ptr addrspace(1) @rw_alloc(i64 0, i64 16)
  %field = getelementptr i64, ptr addrspace(1) %pair, i64 1
  store i64 %second, ptr addrspace(1) %field
  ret ptr addrspace(1) %pair
}

define i32 @main() gc "statepoint-example" {
entry:
  %a = call ptr addrspace(1) @pair(i64 11)
  %b = call ptr addrspace(1) @pair(i64 22)
  %first = call i64 @mixed(ptr addrspace(1) %a, ptr addrspace(1) %b, i32 1)
  call void @rw_print_i64(i64 %first)
  %second = call i64 @one_lane(ptr addrspace(1) %a, ptr addrspace(1) %b, i64 1)
  call void @rw_print_i64(i64 %second)
  ret i32 0
}
