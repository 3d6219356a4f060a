; Hand-written statepoints that look like a fault, and are none.
declare void @collect()
declare token @llvm.experimental.gc.statepoint.p0(i64, i32, ptr, i32, i32, ...)
declare ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token, i32, i32)

define void @paired(ptr addrspace(1) %obj, i64 %i) gc "statepoint-example" {
  %element = getelementptr i8, ptr addrspace(1) %obj, i64 %i
  %t = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(
      i64 0, i32 0, ptr elementtype(void ()) @collect, i32 0, i32 0, i32 0, i32 0) [ "gc-live"(ptr addrspace(1) %obj, ptr addrspace(1) %element) ]
  %moved = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %t, i32 0, i32 1)
  store i8 0, ptr addrspace(1) %moved
  ret void
}

define void @there_and_back(ptr addrspace(1) %obj) gc "statepoint-example" {
  %field = getelementptr i8, ptr addrspace(1) %obj, i64 8
  %same = getelementptr i8, ptr addrspace(1) %field, i64 -8
  %t = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(
      i64 0, i32 0, ptr elementtype(void ()) @collect, i32 0, i32 0, i32 0, i32 0) [ "gc-live"(ptr addrspace(1) %same) ]
  %moved = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %t, i32 0, i32 0)
  store i8 0, ptr addrspace(1) %moved
  ret void
}

define void @back_from_a_relocate(ptr addrspace(1) %obj, i64 %i) gc "statepoint-example" {
  %element = getelementptr i8, ptr addrspace(1) %obj, i64 %i
  %t = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(
      i64 0, i32 0, ptr elementtype(void ()) @collect, i32 0, i32 0, i32 0, i32 0) [ "gc-live"(ptr addrspace(1) %obj, ptr addrspace(1) %element) ]
  %moved = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %t, i32 0, i32 1)
  %back = sub i64 0, %i
  %start = getelementptr i8, ptr addrspace(1) %moved, i64 %back
  %u = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(
      i64 0, i32 0, ptr elementtype(void ()) @collect, i32 0, i32 0, i32 0, i32 0) [ "gc-live"(ptr addrspace(1) %start) ]
  %again = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %u, i32 0, i32 0)
  store i8 0, ptr addrspace(1) %again
  ret void
}

; The author knows that these parameters are interior, and how far.
define void @back_from_parameters(ptr addrspace(1) %field, ptr addrspace(1) %element, i64 %back) gc "statepoint-example" {
  %first = getelementptr i8, ptr addrspace(1) %field, i64 -8
  %second = getelementptr i8, ptr addrspace(1) %element, i64 %back
  %t = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(
      i64 0, i32 0, ptr elementtype(void ()) @collect, i32 0, i32 0, i32 0, i32 0) [ "gc-live"(ptr addrspace(1) %first, ptr addrspace(1) %second, ptr addrspace(1) %element) ]
  %a = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %t, i32 0, i32 0)
  %b = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %t, i32 1, i32 2)
  store i8 0, ptr addrspace(1) %b
  ret void
}

define void @base_in_a_variable_lane(ptr addrspace(1) %obj, <2 x ptr addrspace(1)> %all, i32 %i) gc "statepoint-example" {
  %fields = getelementptr i8, <2 x ptr addrspace(1)> %all, i64 8
  %mixed = insertelement <2 x ptr addrspace(1)> %fields, ptr addrspace(1) %obj, i32 %i
  %same = extractelement <2 x ptr addrspace(1)> %mixed, i32 %i
  %t = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(
      i64 0, i32 0, ptr elementtype(void ()) @collect, i32 0, i32 0, i32 0, i32 0) [ "gc-live"(ptr addrspace(1) %same) ]
  %moved = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %t, i32 0, i32 0)
  store i8 0, ptr addrspace(1) %moved
  ret void
}

define void @listed_local(ptr addrspace(1) %obj) gc "statepoint-example" {
  %local = alloca ptr addrspace(1)
  store ptr addrspace(1) %obj, ptr %local
  %t = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(
      i64 0, i32 0, ptr elementtype(void ()) @collect, i32 0, i32 0, i32 0, i32 0) [ "gc-live"(ptr %local) ]
  %again = load ptr addrspace(1), ptr %local
  store i8 0, ptr addrspace(1) %again
  ret void
}
