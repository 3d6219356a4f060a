; Each paragraph is read on its own, and must be refused.

@a = alias i8, ptr @b
@b = alias i8, ptr @a

@a = alias i8, ptr @b
@b = external global i8

define void @f(i32 %x, ptr %p) {
  %y = fadd i32 %x, %x
  ret void
}

define void @f(i32 %x, ptr %p) {
  %y = zext i32 %x to i8
  ret void
}

define void @f(i32 %x, ptr %p) {
  %y = bitcast ptr %p to ptr addrspace(1)
  ret void
}

define void @f(i32 %x, ptr %p) {
  %y = select i32 %x, i8 1, i8 2
  ret void
}

define void @f(i32 %x, ptr %p) {
  store i32 1, i32 %x
  ret void
}

define void @f(i32 %x, ptr %p) {
  %y = load atomic i32, ptr %p release, align 4
  ret void
}

%t = type opaque
define void @f(i32 %x, ptr %p) {
  %y = alloca %t
  ret void
}

define void @f(i32 %x, ptr %p) {
  %y = getelementptr { i8 }, ptr %p, i32 0, i32 %x
  ret void
}

define void @f(i32 %x, ptr %p) {
  %y = getelementptr i8, ptr %p, i32 0, i32 0
  ret void
}

define void @f(i32 %x, ptr %p) {
  %y = shufflevector <1 x i8> undef, <1 x i8> undef, <1 x i32> <i32 2>
  ret void
}

define void @f(i32 %x, ptr %p) {
  ret i32 %x
}

define void @f(i32 %x, ptr %p) {
  switch i32 %x, label %b [ i32 1, label %b i32 1, label %b ]
b:
  ret void
}

define void @f(i32 %x, ptr %p) {
  call void (i8) @f(i32 %x)
  ret void
}

define void @f(i32 %x, ptr %p) {
  call void (i8) @f()
  ret void
}

define void @f(i32 %x, ptr %p) {
  %y = call i32 @llvm.smax(i32 %x, i64 1)
  ret void
}

define void @f(i32 %x, ptr %p) {
  call void @llvm.prefetch(ptr %p, i32 %x, i32 0, i32 1)
  ret void
}

define void @f(i32 %x, ptr %p) {
  %y = call i8 @llvm.bswap(i8 1)
  ret void
}

define void @f(i32 %x, ptr %p) {
  call void (...) @llvm.experimental.deoptimize()
  ret void
}

define void @f(i32 %x, ptr %p) {
  musttail call void @f(i32 %x, ptr %p)
  unreachable
}

define void @f(i32 %x, ptr %p) {
a:
  br label %a
}

define void @f(i32 %x, ptr %p) {
  %y = add i32 %y, 1
  ret void
}

define void @f(i32 %x, ptr %p) {
  br i1 true, label %a, label %b
a:
  %y = add i32 1, 1
  br label %b
b:
  %z = add i32 %y, 1
  ret void
}

define void @f(i32 %x, ptr %p) {
  br label %b
b:
  %y = add i32 1, 1
  %z = phi i32 [ 1, %0 ]
  ret void
}

define void @f(i32 %x, ptr %p) {
  br i1 true, label %b, label %b
b:
  %y = phi i32 [ 1, %0 ]
  ret void
}

define void @f(i32 %x, ptr %p) {
  br i1 true, label %b, label %b
b:
  %y = phi i32 [ 1, %0 ], [ 2, %0 ]
  ret void
}

define void @f(i32 %x, ptr %p) {
  br label %b
b:
  %y = phi i32 [ 1, %0 ], [ 1, %b ]
  ret void
}

define void @f(i32 %x, ptr %p) personality ptr null {
  invoke void @f() to label %a unwind label %b
a:
  ret void
b:
  ret void
}

define void @f(i32 %x, ptr %p) personality ptr null {
  br label %b
b:
  %e = landingpad token cleanup
  ret void
}

define void @f(i32 %x, ptr %p) {
  invoke void @f() to label %a unwind label %b
a:
  ret void
b:
  %e = landingpad token cleanup
  ret void
}

define void @f(i32 %x, ptr %p) personality ptr null {
  %y = invoke i32 @f() to label %a unwind label %b
b:
  %e = landingpad token cleanup
  br label %a
a:
  %z = add i32 %y, 1
  ret void
}

define void @f(i32 %x) {
  %y = call i8 @llvm.fptosi.sat.i8.i32(i32 %x)
  ret void
}

define void @f(<2 x float> %x) {
  %y = call i8 @llvm.fptoui.sat.i8.v2f32(<2 x float> %x)
  ret void
}

define void @f(float %x) {
  %y = call float @llvm.modf.f32(float %x)
  ret void
}

define void @f(i1 %c) {
  br i1 %c, label %a, label %a
a:
  %x = phi i64 [ xor (i64 ptrtoint (ptr @f to i64), i64 1), %0 ], [ xor (i64 ptrtoint (ptr @f to i64), i64 2), %0 ]
  ret void
}

define void @f(ptr %p) {
  atomicrmw add ptr %p, ptr %p seq_cst
  ret void
}

define void @f(ptr %p) {
  atomicrmw mul ptr %p, i8 2 seq_cst
  ret void
}

define void @f(ptr %p) {
  atomicrmw or ptr %p, i1 1 seq_cst
  ret void
}

define void @f(ptr %p) {
  atomicrmw xchg ptr %p, { i8 } undef seq_cst
  ret void
}

define void @f(ptr %p) {
  atomicrmw add ptr %p, i8 1 unordered
  ret void
}

define void @f(ptr %p) {
  cmpxchg ptr %p, i8 0, i16 1 seq_cst seq_cst
  ret void
}

define void @f(ptr %p) {
  cmpxchg ptr %p, i8 0, i8 1 seq_cst release
  ret void
}
