; A derived pointer comes out of a hand-written statepoint and crosses a poll that the compiler adds,
; as does the pair that a cmpxchg gives. The lock's leaf mark is overruled. With -O, the field that
; the other thread writes is still loaded again.
; options: -O
; out: 42 7 1
declare ptr addrspace(1) @rw_alloc(i64, i64)
declare void @rw_collect()
declare void @rw_print_i64(i64)
declare i32 @pthread_create(ptr, ptr, ptr, ptr)
declare i32 @pthread_join(i64, ptr) "gc-leaf-function"
declare token @llvm.experimental.gc.statepoint.p0(i64, i32, ptr, i32, i32, ...)
declare ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token, i32, i32)

@stage = internal global i32 0
@shared = internal global ptr addrspace(1) null

define internal ptr @collect(ptr %unused) {
entry:
  br label %wait
wait:
  %stage = load atomic i32, ptr @stage acquire, align 4
  %ready = icmp eq i32 %stage, 1
  br i1 %ready, label %go, label %wait
go:
  call void @rw_collect()
  %object = load ptr addrspace(1), ptr @shared
  store i64 7, ptr addrspace(1) %object
  store atomic i32 2, ptr @stage release, align 4
  call void @rw_collect()
  ret ptr null
}

define i32 @main() gc "statepoint-example" {
entry:
  %thread = alloca i64
  call i32 @pthread_create(ptr %thread, ptr null, ptr @collect, ptr null)
  %object = call ptr addrspace(1) @rw_alloc(i64 0, i64 16)
  store ptr addrspace(1) %object, ptr @shared
  %field = getelementptr i8, ptr addrspace(1) %object, i64 8
  %token = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 0, i32 0, ptr elementtype(void ()) @rw_collect, i32 0, i32 0, i32 0, i32 0) [ "gc-live"(ptr addrspace(1) %object, ptr addrspace(1) %field) ]
  %moved = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %token, i32 0, i32 1)
  store i64 42, ptr addrspace(1) %moved
  %current = load ptr addrspace(1), ptr @shared
  store i64 0, ptr addrspace(1) %current
  %pair = cmpxchg ptr @shared, ptr addrspace(1) %current, ptr addrspace(1) %current seq_cst seq_cst
  atomicrmw add ptr @stage, i32 1 release
  br label %wait
wait:
  %stage = atomicrmw or ptr @stage, i32 0 acquire
  %ready = icmp eq i32 %stage, 2
  br i1 %ready, label %done, label %wait
done:
  %written = load i64, ptr addrspace(1) %current
  %id = load i64, ptr %thread
  call i32 @pthread_join(i64 %id, ptr null)
  %value = load i64, ptr addrspace(1) %moved
  call void @rw_print_i64(i64 %value)
  call void @rw_print_i64(i64 %written)
  %old = extractvalue { ptr addrspace(1), i1 } %pair, 0
  %same = icmp eq ptr addrspace(1) %old, %current
  %answer = zext i1 %same to i64
  call void @rw_print_i64(i64 %answer)
  ret i32 0
}
