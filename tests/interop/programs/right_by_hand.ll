; Neither a base that is untagged by hand nor a leaf that ends in `musttail` is a mistake.
; out: 40
declare void @rw_print_i64(i64)
declare void @rw_collect()
declare ptr addrspace(1) @rw_alloc(i64, i64)
define void @collect() gc "statepoint-example" {
  musttail call void @rw_collect() "gc-leaf-function"
  ret void
}
define i32 @main() gc "statepoint-example" {
  %box = call ptr addrspace(1) @rw_alloc(i64 0, i64 8)
  store i64 40, ptr addrspace(1) %box
  %tagged = getelementptr i8, ptr addrspace(1) %box, i64 1
  %plain = call ptr addrspace(1) @llvm.ptrmask.p1.i64(ptr addrspace(1) %tagged, i64 -8)
  %token = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(
      i64 1, i32 0, ptr elementtype(void ()) @collect, i32 0, i32 0, i32 0, i32 0)
      [ "gc-live"(ptr addrspace(1) %plain) ]
  %moved = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %token, i32 0, i32 0)
  %value = load i64, ptr addrspace(1) %moved
  call void @rw_print_i64(i64 %value)
  ret i32 0
}
