; A field holds an odd integer that happens to be an object's address plus 1. It prints nothing, so
; read the log.
;
; options: --numbers=1:1
; explore with: --run --numbers=1:1

declare ptr addrspace(1) @rw_alloc(i64, i64)
declare void @rw_collect()

@kept = global ptr addrspace(1) null

define i32 @main() gc "statepoint-example" {
entry:
  %box = call ptr addrspace(1) @rw_alloc(i64 1, i64 0)
  store ptr addrspace(1) %box, ptr @kept
  %address = ptrtoint ptr addrspace(1) %box to i64
  %odd = or i64 %address, 1
  store i64 %odd, ptr addrspace(1) %box
  call void @rw_collect()
  ret i32 0
}
