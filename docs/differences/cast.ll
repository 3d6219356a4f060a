; Memory from malloc is cast to a reference, which is then live across a collection.
; Look for whether the rewrite can find its base. Should print 42.
; strict: no

declare void @rw_collect()
declare void @rw_print_i64(i64) "gc-leaf-function"
declare ptr @malloc(i64)

define i32 @main() gc "statepoint-example" {
  %memory = call ptr @malloc(i64 8)
  %box = addrspacecast ptr %memory to ptr addrspace(1)
  store i64 42, ptr addrspace(1) %box
  call void @rw_collect()
  %value = load i64, ptr addrspace(1) %box
  call void @rw_print_i64(i64 %value)
  ret i32 0
}
