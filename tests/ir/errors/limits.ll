; Each paragraph is read on its own, and must be refused.

@g = external global <1025 x i8>

@g = external global [4294967296 x [4294967296 x i8]]

@g = global [1073741825 x i8] zeroinitializer

define void @f(i32 %x, ptr %p) {
  %y = load [4097 x i8], ptr %p
  ret void
}

define void @f(i32 %x, ptr %p) {
  store [999999999 x {}] zeroinitializer, ptr %p
  ret void
}

define void @f(i32 %x, ptr %p) {
  call void @f(ptr byval([1073741825 x i8]) %p)
  ret void
}

define void @f(i32 %x, ptr %p) {
  call void @f() "statepoint-num-patch-bytes"="65537"
  ret void
}

define void @f(i32 %x, ptr addrspace(1) %p) gc "statepoint-example" personality ptr null {
  %t = call token (...) @llvm.experimental.gc.statepoint(i64 0, i32 65537, ptr elementtype(void ()) @f, i32 0, i32 0, i32 0, i32 0) [ "gc-live"(ptr addrspace(1) %p, i32 %x) ]
  ret void
}
