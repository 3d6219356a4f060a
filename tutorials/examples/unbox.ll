; A field is read twice: as an integer, to test its tag, and as a reference. This is right as it
; stands, but LLVM's optimizer breaks it unless the module's data layout has `ni:1`.
;
; options: --numbers=1:1
; explore with: --run --numbers=1:1

declare ptr addrspace(1) @rw_alloc(i64, i64)
declare void @rw_collect()
declare void @rw_print_i64(i64) "gc-leaf-function"

; The cell holds a small number n as 2n + 1, or else a box with a large one.
define i64 @unbox(ptr addrspace(1) %cell) noinline gc "statepoint-example" {
entry:
  %bits = load i64, ptr addrspace(1) %cell
  %is.small = trunc i64 %bits to i1
  %value = load ptr addrspace(1), ptr addrspace(1) %cell
  call void @rw_collect()
  br i1 %is.small, label %small, label %boxed

small:
  %number = ashr i64 %bits, 1
  ret i64 %number

boxed:
  %large = load i64, ptr addrspace(1) %value
  ret i64 %large
}

define i32 @main() gc "statepoint-example" {
entry:
  %box = call ptr addrspace(1) @rw_alloc(i64 0, i64 8)
  store i64 42, ptr addrspace(1) %box
  %cell = call ptr addrspace(1) @rw_alloc(i64 1, i64 0)
  store ptr addrspace(1) %box, ptr addrspace(1) %cell
  %number = call i64 @unbox(ptr addrspace(1) %cell)
  call void @rw_print_i64(i64 %number)
  ret i32 0
}
