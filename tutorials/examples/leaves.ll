; Which of @main's calls can reach the collector?

declare ptr addrspace(1) @rw_alloc(i64, i64)
declare void @rw_print_i64(i64) "gc-leaf-function"

@operation = internal global ptr @square

define internal i64 @square(i64 %x) gc "statepoint-example" {
entry:
  %square = mul i64 %x, %x
  ret i64 %square
}

define internal ptr addrspace(1) @box(i64 %value) gc "statepoint-example" {
entry:
  %box = call ptr addrspace(1) @rw_alloc(i64 0, i64 8)
  store i64 %value, ptr addrspace(1) %box
  ret ptr addrspace(1) %box
}

define i32 @main() gc "statepoint-example" {
entry:
  %three = call ptr addrspace(1) @box(i64 3)
  %four = call i64 @square(i64 2)
  %target = load ptr, ptr @operation
  %sixteen = call i64 %target(i64 %four)
  %value = load i64, ptr addrspace(1) %three
  %sum = add i64 %value, %sixteen
  call void @rw_print_i64(i64 %sum)
  ret i32 0
}
