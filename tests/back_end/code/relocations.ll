; show: --stage=relocations --passes=none --gc-registers=2
; show: --stage=asm --passes=none --gc-registers=2
; show: --stage=asm --passes=none --gc-registers=2 --spill-slots=llvm --isel=fast
; One statepoint with all four kinds of relocation record, and a gc.result in another block.

declare i64 @work()

define ptr addrspace(1) @four(ptr addrspace(1) %a, ptr addrspace(1) %b, ptr addrspace(1) %c) gc "statepoint-example" {
entry:
  %token = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(
      i64 1, i32 0, ptr elementtype(i64 ()) @work, i32 0, i32 0, i32 0, i32 0)
      [ "gc-live"(ptr addrspace(1) %a, ptr addrspace(1) %b, ptr addrspace(1) %c, ptr addrspace(1) null) ]
  %same.block = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %token, i32 0, i32 0)
  br label %later
later:
  %other.block = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %token, i32 1, i32 1)
  %spilled = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %token, i32 2, i32 2)
  %constant = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %token, i32 3, i32 3)
  %result = call i64 @llvm.experimental.gc.result.i64(token %token)
  store i64 %result, ptr addrspace(1) %same.block
  store ptr addrspace(1) %constant, ptr addrspace(1) %other.block
  ret ptr addrspace(1) %spilled
}
