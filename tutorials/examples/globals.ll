; One object, which only globals keep. It prints 42.

declare ptr addrspace(1) @rw_alloc(i64, i64)
declare void @rw_collect()
declare void @rw_print_i64(i64) "gc-leaf-function"

@latest = global ptr addrspace(1) null
@table = global [100 x { i64, ptr addrspace(1) }] zeroinitializer

define i32 @main() gc "statepoint-example" {
entry:
  %box = call ptr addrspace(1) @rw_alloc(i64 0, i64 8)
  store i64 42, ptr addrspace(1) %box
  store ptr addrspace(1) %box, ptr @latest
  %entry7 = getelementptr { i64, ptr addrspace(1) }, ptr @table, i64 7, i32 1
  store ptr addrspace(1) %box, ptr %entry7
  call void @rw_collect()
  %same = load ptr addrspace(1), ptr %entry7
  %value = load i64, ptr addrspace(1) %same
  call void @rw_print_i64(i64 %value)
  ret i32 0
}
