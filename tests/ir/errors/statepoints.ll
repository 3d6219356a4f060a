; Each paragraph is read on its own, and must be refused.

define void @f(i32 %x, ptr %p) {
  %t = call token (...) @llvm.experimental.gc.statepoint(i64 0, i32 0, ptr elementtype(void ()) @f, i32 0, i32 0, i32 0, i32 0)
  ret void
}

define void @f(i32 %x, ptr addrspace(1) %p) gc "statepoint-example" personality ptr null {
  %t = call token (...) @llvm.experimental.gc.statepoint(i64 0, i32 0, ptr elementtype(void ()) @f, i32 9, i32 0, i32 0, i32 0) [ "gc-live"(ptr addrspace(1) %p, i32 %x) ]
  ret void
}

define void @f(i32 %x, ptr addrspace(1) %p) gc "statepoint-example" personality ptr null {
  %t = call token (...) @llvm.experimental.gc.statepoint(i64 0, i32 0, ptr elementtype(void ()) @f, i32 0, i32 4, i32 0, i32 0) [ "gc-live"(ptr addrspace(1) %p, i32 %x) ]
  ret void
}

define void @f(i32 %x, ptr addrspace(1) %p) gc "statepoint-example" personality ptr null {
  %t = call token (...) @llvm.experimental.gc.statepoint(i64 0, i32 0, ptr elementtype(void ()) @f, i32 %x, i32 0, i32 0, i32 0) [ "gc-live"(ptr addrspace(1) %p, i32 %x) ]
  ret void
}

define void @f(i32 %x, ptr addrspace(1) %p) gc "statepoint-example" personality ptr null {
  %t = call token (...) @llvm.experimental.gc.statepoint(i64 0, i32 0, ptr elementtype(void ()) @f, i32 0, i32 0, i32 0) [ "gc-live"(ptr addrspace(1) %p, i32 %x) ]
  ret void
}

define void @f(i32 %x, ptr addrspace(1) %p) gc "statepoint-example" personality ptr null {
  %t = call token (...) @llvm.experimental.gc.statepoint(i64 0, i32 0, ptr elementtype(void ()) @f, i32 0, i32 0, i32 0, i32 0, i32 0) [ "gc-live"(ptr addrspace(1) %p, i32 %x) ]
  ret void
}

define void @f(i32 %x, ptr addrspace(1) %p) gc "statepoint-example" personality ptr null {
  %t = call token (...) @llvm.experimental.gc.statepoint(i64 0, i32 0, ptr elementtype(void (i8)) @f, i32 0, i32 0, i32 0, i32 0) [ "gc-live"(ptr addrspace(1) %p, i32 %x) ]
  ret void
}

define void @f(i32 %x, ptr addrspace(1) %p) gc "statepoint-example" personality ptr null {
  %t = call token (...) @llvm.experimental.gc.statepoint(i64 0, i32 0, ptr elementtype(void ()) @f, i32 0, i32 0, i32 0, i32 0) [ "gc-live"(ptr addrspace(1) %p, i32 %x) ]
  %r = call ptr addrspace(1) @llvm.experimental.gc.relocate(token %t, i32 0, i32 2)
  ret void
}

define void @f(i32 %x, ptr addrspace(1) %p) gc "statepoint-example" personality ptr null {
  %t = call token (...) @llvm.experimental.gc.statepoint(i64 0, i32 0, ptr elementtype(void ()) @f, i32 0, i32 0, i32 0, i32 0) [ "gc-live"(ptr addrspace(1) %p, i32 %x) ]
  %r = call ptr addrspace(1) @llvm.experimental.gc.relocate(token %t, i32 0, i32 1)
  ret void
}

define void @f(i32 %x, ptr addrspace(1) %p) gc "statepoint-example" personality ptr null {
  %t = call token (...) @llvm.experimental.gc.statepoint(i64 0, i32 0, ptr elementtype(void ()) @f, i32 0, i32 0, i32 0, i32 0) [ "gc-live"(ptr addrspace(1) %p, i32 %x) ]
  %r = call ptr @llvm.experimental.gc.relocate(token %t, i32 0, i32 0)
  ret void
}

define void @f(i32 %x, ptr addrspace(1) %p) gc "statepoint-example" personality ptr null {
  %r = call ptr addrspace(1) @llvm.experimental.gc.relocate(token none, i32 0, i32 0)
  ret void
}

define void @f(i32 %x, ptr addrspace(1) %p) gc "statepoint-example" personality ptr null {
  %t = call token (...) @llvm.experimental.gc.statepoint(i64 0, i32 0, ptr elementtype(void ()) @f, i32 0, i32 0, i32 0, i32 0) [ "gc-live"(ptr addrspace(1) %p, i32 %x) ]
  %r = call i8 @llvm.experimental.gc.result(token %t)
  ret void
}

define void @f(i32 %x, ptr addrspace(1) %p) gc "statepoint-example" personality ptr null {
  %t = call token (...) @llvm.experimental.gc.statepoint(i64 0, i32 0, ptr elementtype(void ()) @f, i32 0, i32 0, i32 0, i32 0) [ "gc-live"(ptr addrspace(1) %p, i32 %x) ]
  %u = select i1 true, token %t, token %t
  ret void
}

define void @f(i32 %x, ptr addrspace(1) %p) gc "statepoint-example" personality ptr null {
  %t = invoke token (...) @llvm.experimental.gc.statepoint(i64 0, i32 0, ptr elementtype(void ()) @f, i32 0, i32 0, i32 0, i32 0) to label %a unwind label %pad
a:
  %u = invoke token (...) @llvm.experimental.gc.statepoint(i64 0, i32 0, ptr elementtype(void ()) @f, i32 0, i32 0, i32 0, i32 0) to label %b unwind label %pad
b:
  ret void
pad:
  %e = landingpad token cleanup
  %r = call ptr addrspace(1) @llvm.experimental.gc.relocate(token %e, i32 0, i32 0)
  ret void
}

define void @f() gc "statepoint-example" {
  %t = call token (...) @llvm.experimental.gc.statepoint(i64 0, i32 0, ptr elementtype(void (i64, i64)) @g, i32 1, i32 0, i64 1, i64 8, i32 0, i32 0)
  ret void
}
declare void @g(i64, i64)
