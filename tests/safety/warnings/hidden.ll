; Each function carries one reference across a safepoint in disguise.
@parked = internal global i64 0
declare void @rw_collect()
declare void @visit(ptr)
declare ptr @strchr(ptr, i32)
declare { i64, i1 } @llvm.uadd.with.overflow.i64(i64, i64)
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)

define ptr addrspace(1) @through_an_intrinsic(ptr addrspace(1) %obj) gc "statepoint-example" {
  %bits = ptrtoint ptr addrspace(1) %obj to i64
  %pair = call { i64, i1 } @llvm.uadd.with.overflow.i64(i64 %bits, i64 0)
  call void @rw_collect()
  %sum = extractvalue { i64, i1 } %pair, 0
  %back = inttoptr i64 %sum to ptr addrspace(1)
  ret ptr addrspace(1) %back
}

define i8 @through_the_library(ptr addrspace(1) %text) gc "statepoint-example" {
  %raw = addrspacecast ptr addrspace(1) %text to ptr
  %found = call ptr @strchr(ptr %raw, i32 44)
  call void @rw_collect()
  %byte = load i8, ptr %found
  ret i8 %byte
}

define void @into_unknown_code(ptr addrspace(1) %array) gc "statepoint-example" {
  %raw = addrspacecast ptr addrspace(1) %array to ptr
  call void @visit(ptr %raw)
  ret void
}

define ptr addrspace(1) @in_a_local(ptr addrspace(1) %local) gc "statepoint-example" {
  %slot = alloca i64
  %bits = ptrtoint ptr addrspace(1) %local to i64
  store i64 %bits, ptr %slot
  call void @rw_collect()
  %again = load i64, ptr %slot
  %back = inttoptr i64 %again to ptr addrspace(1)
  ret ptr addrspace(1) %back
}

define internal i64 @slow_identity(i64 %x) gc "statepoint-example" {
  call void @rw_collect()
  ret i64 %x
}

define ptr addrspace(1) @through_a_callee(ptr addrspace(1) %argument) gc "statepoint-example" {
  %bits = ptrtoint ptr addrspace(1) %argument to i64
  %same = call i64 @slow_identity(i64 %bits)
  %back = inttoptr i64 %same to ptr addrspace(1)
  ret ptr addrspace(1) %back
}

define internal void @park(ptr addrspace(1) %guest) gc "statepoint-example" {
  %bits = ptrtoint ptr addrspace(1) %guest to i64
  store i64 %bits, ptr @parked
  ret void
}

define internal ptr addrspace(1) @fetch() gc "statepoint-example" {
  %bits = load i64, ptr @parked
  %back = inttoptr i64 %bits to ptr addrspace(1)
  ret ptr addrspace(1) %back
}

define ptr addrspace(1) @through_a_global(ptr addrspace(1) %obj) gc "statepoint-example" {
  call void @park(ptr addrspace(1) %obj)
  call void @rw_collect()
  %back = call ptr addrspace(1) @fetch()
  ret ptr addrspace(1) %back
}

define i8 @through_a_copy(ptr addrspace(1) %copied) gc "statepoint-example" {
  %from = alloca ptr
  %to = alloca ptr
  %raw = addrspacecast ptr addrspace(1) %copied to ptr
  store ptr %raw, ptr %from
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 8, i1 false)
  call void @rw_collect()
  %again = load ptr, ptr %to
  %byte = load i8, ptr %again
  ret i8 %byte
}

define ptr addrspace(1) @in_a_buffer(ptr addrspace(1) %buried) gc "statepoint-example" {
  %buffer = alloca [16 x i8]
  %second = getelementptr i8, ptr %buffer, i64 8
  store ptr addrspace(1) %buried, ptr %second
  call void @rw_collect()
  %back = load ptr addrspace(1), ptr %second
  ret ptr addrspace(1) %back
}

define i64 @in_a_difference(ptr addrspace(1) %start, i64 %n) gc "statepoint-example" {
  %cursor = getelementptr i8, ptr addrspace(1) %start, i64 %n
  %before = ptrtoint ptr addrspace(1) %start to i64
  call void @rw_collect()
  %after = ptrtoint ptr addrspace(1) %cursor to i64
  %length = sub i64 %after, %before
  ret i64 %length
}

declare void @takes_copy(ptr byval([3 x i64]))

define void @copied_too_late(ptr addrspace(1) %source) gc "statepoint-example" {
  %raw = addrspacecast ptr addrspace(1) %source to ptr
  call void @rw_collect()
  call void @takes_copy(ptr byval([3 x i64]) %raw)
  ret void
}
