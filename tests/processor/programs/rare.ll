; What C can't be relied on to ask for: the rarer atomic updates, packed arithmetic, square roots, and
; results that are returned on the x87's stack.

declare i32 @printf(ptr, ...)
@format = constant [5 x i8] c"%lx \00"
@cell = global i64 0

define void @show() {
  %word = load i64, ptr @cell
  call i32 (ptr, ...) @printf(ptr @format, i64 %word)
  ret void
}

define void @update(i64 %old, i64 %operand) {
  %byte = trunc i64 %operand to i8
  %double = bitcast i64 %operand to double
  %float = fptrunc double %double to float
  store i64 %old, ptr @cell
  atomicrmw uinc_wrap ptr @cell, i64 %operand seq_cst
  call void @show()
  store i64 %old, ptr @cell
  atomicrmw udec_wrap ptr @cell, i64 %operand seq_cst
  call void @show()
  store i64 %old, ptr @cell
  atomicrmw usub_cond ptr @cell, i64 %operand seq_cst
  call void @show()
  store i64 %old, ptr @cell
  atomicrmw usub_sat ptr @cell, i64 %operand seq_cst
  call void @show()
  store i64 %old, ptr @cell
  atomicrmw uinc_wrap ptr @cell, i8 %byte seq_cst
  call void @show()
  store i64 %old, ptr @cell
  atomicrmw udec_wrap ptr @cell, i8 %byte seq_cst
  call void @show()
  store i64 %old, ptr @cell
  atomicrmw fmax ptr @cell, double %double seq_cst
  call void @show()
  store i64 %old, ptr @cell
  atomicrmw fmax ptr @cell, float %float seq_cst
  call void @show()
  store i64 %old, ptr @cell
  atomicrmw fmin ptr @cell, double %double seq_cst
  call void @show()
  store i64 %old, ptr @cell
  atomicrmw fmin ptr @cell, float %float seq_cst
  call void @show()
  store i64 %old, ptr @cell
  atomicrmw fsub ptr @cell, double %double seq_cst
  call void @show()
  ret void
}

@x = global [2 x i64] [i64 u0x40100000FF800000, i64 u0x7FF000007F800001], align 16
@y = global [2 x i64] [i64 u0xC0000000FF800000, i64 u0xFFF8000080000000], align 16
@z = global [2 x i64] zeroinitializer, align 16

define void @show_both() {
  %low = load i64, ptr @z
  %high = load i64, ptr getelementptr (i8, ptr @z, i64 8)
  call i32 (ptr, ...) @printf(ptr @format, i64 %low)
  call i32 (ptr, ...) @printf(ptr @format, i64 %high)
  ret void
}

define <2 x double> @swapped(<2 x double> %both) {
  %swapped = shufflevector <2 x double> %both, <2 x double> poison, <2 x i32> <i32 1, i32 0>
  ret <2 x double> %swapped
}

; An operation is packed only if no call comes between its loads and its store.
define void @packed() {
  %x1 = load <4 x float>, ptr @x
  %y1 = load <4 x float>, ptr @y
  %z1 = fadd <4 x float> %x1, %y1
  store <4 x float> %z1, ptr @z
  call void @show_both()
  %x2 = load <4 x float>, ptr @x
  %y2 = load <4 x float>, ptr @y
  %z2 = fsub <4 x float> %x2, %y2
  store <4 x float> %z2, ptr @z
  call void @show_both()
  %x3 = load <4 x float>, ptr @x
  %y3 = load <4 x float>, ptr @y
  %z3 = fmul <4 x float> %x3, %y3
  store <4 x float> %z3, ptr @z
  call void @show_both()
  %x4 = load <4 x float>, ptr @x
  %y4 = load <4 x float>, ptr @y
  %z4 = fdiv <4 x float> %x4, %y4
  store <4 x float> %z4, ptr @z
  call void @show_both()
  %x5 = load <2 x double>, ptr @x
  %y5 = load <2 x double>, ptr @y
  %z5 = fadd <2 x double> %x5, %y5
  store <2 x double> %z5, ptr @z
  call void @show_both()
  %x6 = load <2 x double>, ptr @x
  %y6 = load <2 x double>, ptr @y
  %z6 = fsub <2 x double> %x6, %y6
  store <2 x double> %z6, ptr @z
  call void @show_both()
  %x7 = load <2 x double>, ptr @x
  %y7 = load <2 x double>, ptr @y
  %z7 = fmul <2 x double> %x7, %y7
  store <2 x double> %z7, ptr @z
  call void @show_both()
  %x8 = load <2 x double>, ptr @x
  %y8 = load <2 x double>, ptr @y
  %z8 = fdiv <2 x double> %x8, %y8
  store <2 x double> %z8, ptr @z
  call void @show_both()
  %x9 = load <4 x i32>, ptr @x
  %y9 = load <4 x i32>, ptr @y
  %z9 = add <4 x i32> %x9, %y9
  store <4 x i32> %z9, ptr @z
  call void @show_both()
  %x10 = load <4 x i32>, ptr @x
  %y10 = load <4 x i32>, ptr @y
  %z10 = sub <4 x i32> %x10, %y10
  store <4 x i32> %z10, ptr @z
  call void @show_both()
  %x11 = load <2 x i64>, ptr @x
  %y11 = load <2 x i64>, ptr @y
  %z11 = add <2 x i64> %x11, %y11
  store <2 x i64> %z11, ptr @z
  call void @show_both()
  %x12 = load <2 x i64>, ptr @x
  %y12 = load <2 x i64>, ptr @y
  %z12 = sub <2 x i64> %x12, %y12
  store <2 x i64> %z12, ptr @z
  call void @show_both()
  %x13 = load <2 x i64>, ptr @x
  %y13 = load <2 x i64>, ptr @y
  %z13 = or <2 x i64> %x13, %y13
  store <2 x i64> %z13, ptr @z
  call void @show_both()
  %both = load <2 x double>, ptr @x
  %swapped = call <2 x double> @swapped(<2 x double> %both)
  %first = extractelement <2 x double> %swapped, i32 1
  %root = call double @llvm.sqrt.f64(double %first)
  %rooted = insertelement <2 x double> %swapped, double %root, i32 1
  store <2 x double> %rooted, ptr @z
  call void @show_both()
  %negative = load float, ptr @x
  %none = call float @llvm.sqrt.f32(float %negative)
  store float %none, ptr @cell
  call void @show()
  ret void
}

%many = type { double, double, double, float }

define %many @many() {
  ret %many { double 1.0, double 2.0, double 5.5, float 6.25 }
}

define i32 @main() {
  call void @update(i64 0, i64 5)
  call void @update(i64 5, i64 5)
  call void @update(i64 7, i64 3)
  call void @update(i64 u0x4000000000000000, i64 u0x7FF8000000000001)
  call void @update(i64 u0x7FF0000000000002, i64 u0xC000000000000000)
  call void @packed()
  %all = call %many @many()
  %third = extractvalue %many %all, 2
  store double %third, ptr @cell
  call void @show()
  %fourth = extractvalue %many %all, 3
  store float %fourth, ptr @cell
  call void @show()
  ret i32 0
}
