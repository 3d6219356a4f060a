; One reference is converted to an integer twice, with a collection between. LLVM's optimizer takes
; the two integers to be the same, in spite of `ni:1`.

target datalayout = "ni:1"

declare void @rw_collect()
declare void @rw_print_i64(i64) "gc-leaf-function"

define i64 @address_after(ptr addrspace(1) %box) gc "statepoint-example" {
entry:
  %before = ptrtoint ptr addrspace(1) %box to i64
  call void @rw_print_i64(i64 %before)
  call void @rw_collect()
  %after = ptrtoint ptr addrspace(1) %box to i64
  ret i64 %after
}
