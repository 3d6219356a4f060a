; What we can't compile stops nothing. The same mistake is in @atomic, @foreign and @last.
target datalayout = "e-p:32:32"
module asm "nop"

%small = type { half, i8 }
@per_thread = thread_local(initialexec) global i64 0
@halves = global %small zeroinitializer
@other_name = alias void (), ptr @uses_half
declare void @collect()
declare fp128 @quad(fp128)
declare i64 @llvm.readcyclecounter()

define void @uses_half() gc "statepoint-example" {
  %value = load %small, ptr @halves
  ret void
}

define i128 @divides(i128 %a) {
  %quotient = sdiv i128 %a, %a
  ret i128 %quotient
}

define i8 @atomic(ptr addrspace(1) %object) gc "statepoint-example" {
  %1 = ptrtoint ptr addrspace(1) %object to i64
  %2 = atomicrmw volatile add ptr @per_thread, i64 1 seq_cst, align 8
  %3 = cmpxchg weak ptr @halves, i64 %2, i64 0 syncscope("singlethread") acquire monotonic
  call void @collect()
  %5 = inttoptr i64 %1 to ptr
  %6 = load i8, ptr %5
  ret i8 %6
}

define ghccc i8 @foreign(ptr addrspace(1) swiftself %object) gc "statepoint-example" {
  %10 = ptrtoint ptr addrspace(1) %object to i64
  %11 = call i64 asm sideeffect "rdtsc", "={ax}"()
  %12 = call i64 @llvm.readcyclecounter()
  call void @collect()
  %13 = inttoptr i64 %10 to ptr
  %14 = load i8, ptr %13
  ret i8 %14
}

define i8 @last(ptr addrspace(1) %kept) gc "statepoint-example" {
  %bits = ptrtoint ptr addrspace(1) %kept to i64
  call void @uses_half()
  %raw = inttoptr i64 %bits to ptr
  %byte = load i8, ptr %raw
  ret i8 %byte
}
