; What is live across the collection is %pair, a struct that holds a reference.
; Look for whether that member is relocated. Should print 42.

declare ptr addrspace(1) @rw_alloc(i64, i64)
declare void @rw_collect()
declare void @rw_print_i64(i64) "gc-leaf-function"

define i32 @main() gc "statepoint-example" {
  %box = call ptr addrspace(1) @rw_alloc(i64 0, i64 8)
  store i64 42, ptr addrspace(1) %box
  %pair = insertvalue { ptr addrspace(1), i64 } zeroinitializer, ptr addrspace(1) %box, 0
  call void @rw_collect()
  %member = extractvalue { ptr addrspace(1), i64 } %pair, 0
  %value = load i64, ptr addrspace(1) %member
  call void @rw_print_i64(i64 %value)
  ret i32 0
}
