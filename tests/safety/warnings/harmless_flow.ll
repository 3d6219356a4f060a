; Intrinsics and vector operations through which no mistake passes.
declare void @rw_collect()
declare ptr addrspace(1) @llvm.ptrmask.p1.i64(ptr addrspace(1), i64)
declare ptr addrspace(1) @llvm.experimental.gc.get.pointer.base.p1.p1(ptr addrspace(1))
declare { i64, i1 } @llvm.umul.with.overflow.i64(i64, i64)
declare token @llvm.experimental.gc.statepoint.p0(i64, i32, ptr, i32, i32, ...)
declare ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token, i32, i32)

define ptr addrspace(1) @tag_put_on_and_taken_off(ptr addrspace(1) %obj) gc "statepoint-example" {
  %tagged = getelementptr i8, ptr addrspace(1) %obj, i64 3
  %untagged = call ptr addrspace(1) @llvm.ptrmask.p1.i64(ptr addrspace(1) %tagged, i64 -8)
  ret ptr addrspace(1) %untagged
}

define ptr addrspace(1) @back_to_the_base(ptr addrspace(1) %obj) gc "statepoint-example" {
  %field = getelementptr i8, ptr addrspace(1) %obj, i64 24
  %base = call ptr addrspace(1) @llvm.experimental.gc.get.pointer.base.p1.p1(ptr addrspace(1) %field)
  ret ptr addrspace(1) %base
}

; The author of a statepoint may know that the objects are aligned to 64 bytes.
define void @base_by_a_mask(ptr addrspace(1) %obj) gc "statepoint-example" {
  %field = getelementptr i8, ptr addrspace(1) %obj, i64 24
  %base = call ptr addrspace(1) @llvm.ptrmask.p1.i64(ptr addrspace(1) %field, i64 -64)
  %t = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(
      i64 0, i32 0, ptr elementtype(void ()) @rw_collect, i32 0, i32 0, i32 0, i32 0) [ "gc-live"(ptr addrspace(1) %base) ]
  %moved = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %t, i32 0, i32 0)
  ret void
}

; A product is a hash, whether an instruction or an intrinsic makes it.
define i8 @hashed_with_overflow(ptr addrspace(1) %obj, i64 %table) gc "statepoint-example" {
  %bits = ptrtoint ptr addrspace(1) %obj to i64
  %pair = call { i64, i1 } @llvm.umul.with.overflow.i64(i64 %bits, i64 31)
  %hash = extractvalue { i64, i1 } %pair, 0
  call void @rw_collect()
  %sum = add i64 %table, %hash
  %slot = inttoptr i64 %sum to ptr
  %byte = load i8, ptr %slot
  ret i8 %byte
}

; Nothing that is made from constants alone can go stale, even in a function without `gc`.
define void @made_from_constants(ptr %out) {
  %masked = call ptr addrspace(1) @llvm.ptrmask.p1.i64(ptr addrspace(1) null, i64 -8)
  %vector = insertelement <2 x ptr addrspace(1)> zeroinitializer, ptr addrspace(1) null, i32 1
  %lane = extractelement <2 x ptr addrspace(1)> %vector, i32 0
  %struct = insertvalue { ptr addrspace(1) } zeroinitializer, ptr addrspace(1) null, 0
  %member = extractvalue { ptr addrspace(1) } %struct, 0
  call void @rw_collect()
  store ptr addrspace(1) %masked, ptr %out
  store ptr addrspace(1) %lane, ptr %out
  store ptr addrspace(1) %member, ptr %out
  ret void
}
