; A call with more integer arguments than there are registers for them.

declare void @many(ptr addrspace(1), double, i64, i64, i64, i64, i64, i64, i64)

define i64 @caller(ptr addrspace(1) %box, double %real) gc "statepoint-example" {
entry:
  call void @many(ptr addrspace(1) %box, double %real,
                  i64 2, i64 3, i64 4, i64 5, i64 6, i64 7, i64 8)
  %value = load i64, ptr addrspace(1) %box
  ret i64 %value
}
