; Each paragraph is read on its own, and must be refused.

@g = global fp128 zeroinitializer

@g = global i129 0

@g = external global <vscale x 2 x i8>

@g = global i8 ptrtoint (ptr @g to i8)

module asm "nop"

declare cc 42 void @f()

declare swiftcc void @f()

define void @f(i32 %x, ...) {
  musttail call void (i32, ...) @f(i32 %x, ...)
  ret void
}

define void @f() personality i8 0 {
  ret void
}

define void @f(i32 %x, ptr %p) {
  call void asm "nop", ""()
  ret void
}

define void @f(i32 %x, ptr %p) {
  %y = atomicrmw fmaximum ptr %p, float 1.0 seq_cst
  ret void
}

define void @f(ptr %p) {
  %y = cmpxchg ptr %p, i128 0, i128 1 seq_cst seq_cst
  ret void
}

define void @f(i32 %x, ptr %p) {
  %y = cleanuppad within none []
  ret void
}

define void @f(i32 %x, ptr %p) {
  %box = alloca i64, addrspace(1)
  ret void
}

define void @f(i32 %x, ptr %p) {
  %y = udiv i128 1, 1
  ret void
}

define void @f(i32 %x, ptr %p) {
  %y = load atomic i128, ptr %p acquire, align 16
  ret void
}

define void @f(i32 %x, ptr %p) personality ptr null {
  resume token undef
}

define void @f(i32 %x, ptr %p) {
  call void @llvm.clear_cache(ptr %p, ptr %p)
  ret void
}

define void @f(i32 %x, ptr %p) {
  store ptr @llvm.trap, ptr %p
  ret void
}

define void @f(i32 %x, ptr addrspace(1) %p) gc "statepoint-example" personality ptr null {
  %t = call token (...) @llvm.experimental.gc.statepoint(i64 0, i32 0, ptr elementtype(i32 (...)) @f, i32 0, i32 0, i32 0, i32 0) [ "gc-live"(ptr addrspace(1) %p, i32 %x) ]
  ret void
}

define void @f(i32 %x, ptr addrspace(1) %p) gc "statepoint-example" personality ptr null {
  %t = invoke token (...) @llvm.experimental.gc.statepoint(i64 0, i32 0, ptr elementtype(void ()) @f, i32 0, i32 0, i32 0, i32 0) [ "gc-live"(ptr addrspace(1) %p) ] to label %done unwind label %pad
pad:
  %e = landingpad { ptr, i32 } cleanup
  %r = call ptr addrspace(1) @llvm.experimental.gc.relocate({ ptr, i32 } %e, i32 0, i32 0)
  resume { ptr, i32 } %e
done:
  ret void
}

@g = external global ptr addrspace(256)

@g = external global ptr addrspace(270)

declare void @f(ptr swiftself)

declare void @f() naked

declare void @f() alignstack(32)

declare void @f() "split-stack"

declare void @f() "target-features"="-sse2"

$c = comdat largest

target datalayout = "E"

target datalayout = "e-p1:32:32"
@g = global ptr addrspace(1) null

target datalayout = "e-p2:16:16"
@g = global ptr addrspace(2) null

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-f80:128-n8:16:32:64-S128"
@g = global { i8, i128 } zeroinitializer

define void @f(<8 x float> %x) "target-features"="+avx" {
  ret void
}

declare tailcc void @g()
define void @f() {
  call void @g()
  ret void
}

define void @f(ptr %g) {
  call void %g() [ "ptrauth"(i32 0, i64 0) ]
  ret void
}

define ptr @f(ptr %p, i64 %lane) {
  %q = getelementptr <4 x i24>, ptr %p, i64 0, i64 %lane
  ret ptr %q
}

@v = global { <2 x i40> } zeroinitializer
@p = global ptr getelementptr ({ <2 x i40> }, ptr @v, i64 0, i32 0, i64 1)

@0 = global i64 1
@"0" = global i64 2
