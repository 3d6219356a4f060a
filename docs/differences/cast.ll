; Memory from malloc is cast to a reference, which is then live across a collection.
; The program is wrong. Look for a message that says where.

declare void @rw_collect()
declare ptr @malloc(i64)

define i32 @main() gc "statepoint-example" {
  %memory = call ptr @malloc(i64 8)
  %box = addrspacecast ptr %memory to ptr addrspace(1)
  call void @rw_collect()
  store i64 42, ptr addrspace(1) %box
  ret i32 0
}
