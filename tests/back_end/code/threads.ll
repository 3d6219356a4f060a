; show: --stage=machine
; show: --stage=asm
; Atomic updates, the addresses of thread-local variables, and GC transitions.

@mine = thread_local global [2 x i64] [i64 1, i64 2]
@theirs = external thread_local(localexec) global i64
@flags = global i8 0

declare i64 @read(i32, ptr addrspace(1), i64)
declare void @rw_collect()

; Neither load may stand for the other.
define i64 @updates(ptr %p, i64 %n) {
  %before = load i64, ptr %p
  %count = atomicrmw sub ptr %p, i64 %n monotonic
  %after = load i64, ptr %p
  atomicrmw or ptr @flags, i8 4 seq_cst
  call void @llvm.x86.sse2.pause()
  store atomic i64 %count, ptr %p seq_cst, align 8
  %change = sub i64 %after, %before
  ret i64 %change
}

define ptr addrspace(1) @references(ptr addrspace(1) %box, ptr addrspace(1) %new) gc "statepoint-example" {
  %old = atomicrmw xchg ptr addrspace(1) %box, ptr addrspace(1) %new acq_rel
  %pair = cmpxchg weak ptr addrspace(1) %box, ptr addrspace(1) %new, ptr addrspace(1) %old release monotonic
  call void @rw_collect() [ "gc-transition"() ]
  %seen = extractvalue { ptr addrspace(1), i1 } %pair, 0
  ret ptr addrspace(1) %seen
}

; One address is made while a comparison's flags are wanted.
define ptr @thread_locals(i64 %n) {
  %address = call ptr @llvm.threadlocal.address(ptr @theirs)
  store i64 %n, ptr %address
  %small = icmp ult i64 %n, 10
  %choice = select i1 %small, ptr getelementptr (i8, ptr @mine, i64 8), ptr @flags
  ret ptr %choice
}

define void @transitions(ptr addrspace(1) %buffer, ptr %f) gc "statepoint-example" {
  call i64 @read(i32 0, ptr addrspace(1) %buffer, i64 8) [ "gc-transition"() ]
  call void %f() [ "gc-transition"() ]
  call void %f(ptr nest null) [ "gc-transition"() ]
  ret void
}

define void @no_jump(ptr %f) {
  tail call void %f() [ "gc-transition"() ]
  ret void
}
