; Each paragraph is read on its own, and must be refused.

define void @f(ptr %p, i64 %n) {
  %x = load x86_fp80, ptr %p
  %y = fadd x86_fp80 %x, %x
  ret void
}

define void @f(ptr %p, i64 %n) {
  %x = sitofp i64 %n to x86_fp80
  ret void
}

define void @f(ptr %p, i64 %n) {
  %x = call x86_fp80 %p()
  ret void
}

define void @f(ptr %p, i64 %n) {
  call void (...) %p({ x86_fp80 } zeroinitializer)
  ret void
}

define void @f(x86_fp80 %x) {
  ret void
}

@g = global <2 x x86_fp80> zeroinitializer

@g = global x86_fp80 0xK1

define void @f(ptr %p, i64 %n) {
  call void @llvm.va_start(ptr %p)
  ret void
}

define void @f(ptr %p, ...) {
  %list = alloca ptr
  call void @llvm.va_start(ptr %list)
  ret void
}

target triple = "x86_64-pc-windows-msvc"
define void @f(ptr %p, ...) {
  call void @llvm.va_start(ptr %p)
  ret void
}

define void @f(ptr %p, i64 %n) {
  %x = va_arg ptr %p, { i64, i64 }
  ret void
}

define void @f(ptr %p, i64 %n) {
  %x = va_arg i64 %n, i64
  ret void
}

@g = global ptr blockaddress(@f, %missing)
define void @f(ptr %p, i64 %n) {
  store i8 0, ptr %p
  ret void
}

@g = global ptr blockaddress(@f, %b)

define void @f(ptr %p, i64 %n) {
  indirectbr i64 %n, [label %b]
b:
  ret void
}

define void @f(ptr %p, i64 %n) {
  %sp = call ptr asm "", "=r"()
  ret void
}

define void @f(ptr %p, i64 %n) {
  call void asm "", "~{rbx}"()
  ret void
}

define void @f(ptr %p, i64 %n) {
  call void asm "", "r,r"(i64 %n)
  ret void
}

define void @f(ptr %p, i64 %n) {
  %x = call i64 asm "", ""()
  ret void
}

define void @f(ptr %p, i64 %n) {
  %x = call i32 asm "", "=r,0"(i64 %n)
  ret void
}

module asm ".globl f; f: ret"

define void @f(ptr %p, i64 %n) {
  %root = alloca ptr
  call void @llvm.gcroot(ptr %root, ptr null)
  ret void
}

define void @f(ptr %p) gc "shadow-stack" {
  call void @llvm.gcroot(ptr %p, ptr null)
  ret void
}

define void @f(ptr %p) gc "shadow-stack" {
  %root = alloca ptr
  call void @llvm.gcroot(ptr %root, ptr %p)
  ret void
}

define void @f(ptr %p, i64 %n) {
  call void (i64, i32, ...) @llvm.experimental.stackmap(i64 %n, i32 0)
  ret void
}

define void @f(ptr %p, i64 %n) {
  call void (i64, i32, ...) @llvm.experimental.stackmap(i64 1, i32 100000)
  ret void
}

define void @f(ptr %p, i64 %n) {
  call void (i64, i32, ...) @llvm.experimental.stackmap(i64 1, i32 0) [ "deopt"() ]
  ret void
}

define void @f(ptr %p, i64 %n) {
  call void (i64, i32, ptr, i32, ...) @llvm.experimental.patchpoint.void(i64 1, i32 16, ptr null, i32 2, i64 %n)
  ret void
}

define void @f(ptr %p, i64 %n) {
  call void (i64, i32, ptr, i32, ...) @llvm.experimental.patchpoint.void(i64 1, i32 16)
  ret void
}

define void @f(ptr %p, i64 %n) {
  call anyregcc void (i64, i32, ptr, i32, ...) @llvm.experimental.patchpoint.void(i64 1, i32 16, ptr null, i32 0)
  ret void
}
