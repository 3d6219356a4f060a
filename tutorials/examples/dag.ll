; Single blocks, to look at as selection DAGs.

declare ptr addrspace(1) @rw_alloc(i64, i64)
declare void @rw_collect()
declare void @rw_print_i64(i64) "gc-leaf-function"

; array[index + 2]
define i64 @element(ptr addrspace(1) %array, i64 %index) gc "statepoint-example" {
entry:
  %shifted = add i64 %index, 2
  %address = getelementptr i64, ptr addrspace(1) %array, i64 %shifted
  %item = load i64, ptr addrspace(1) %address
  ret i64 %item
}

; The same address, computed on both sides of a collection.
define i64 @twice(ptr addrspace(1) %array) gc "statepoint-example" {
entry:
  %before = getelementptr i64, ptr addrspace(1) %array, i64 2
  store i64 42, ptr addrspace(1) %before
  call void @rw_collect()
  %after = getelementptr i64, ptr addrspace(1) %array, i64 2
  %item = load i64, ptr addrspace(1) %after
  ret i64 %item
}

define i64 @smaller(i64 %a, i64 %b) {
entry:
  %less = icmp slt i64 %a, %b
  br i1 %less, label %first, label %second

first:
  ret i64 %a

second:
  ret i64 %b
}

define i32 @main() gc "statepoint-example" {
entry:
  %array = call ptr addrspace(1) @rw_alloc(i64 0, i64 24)
  %first = call i64 @twice(ptr addrspace(1) %array)
  %second = call i64 @element(ptr addrspace(1) %array, i64 0)
  %both = add i64 %first, %second
  call void @rw_print_i64(i64 %both)
  ret i32 0
}
