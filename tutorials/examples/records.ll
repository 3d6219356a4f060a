; One hand-written statepoint whose four relocates can each get a different kind of record.
; explore with: --gc-registers=2

declare void @rw_collect()
declare void @use(ptr addrspace(1), ptr addrspace(1), ptr addrspace(1), ptr addrspace(1)) "gc-leaf-function"

define void @four(ptr addrspace(1) %a, ptr addrspace(1) %b, ptr addrspace(1) %c) gc "statepoint-example" {
entry:
  %token = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(
      i64 0, i32 0, ptr elementtype(void ()) @rw_collect, i32 0, i32 0, i32 0, i32 0)
      [ "gc-live"(ptr addrspace(1) %a, ptr addrspace(1) %b, ptr addrspace(1) %c, ptr addrspace(1) null) ]
  %a.new = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %token, i32 0, i32 0)
  br label %later

later:
  %b.new = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %token, i32 1, i32 1)
  %c.new = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %token, i32 2, i32 2)
  %none = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %token, i32 3, i32 3)
  call void @use(ptr addrspace(1) %a.new, ptr addrspace(1) %b.new,
                 ptr addrspace(1) %c.new, ptr addrspace(1) %none)
  ret void
}
