; What a few front ends, and clang at -O2, bring: `powi`, `frexp`, `cttz.elts`, empty `asm`,
; vectors of addresses that fold to no constant, and `long double` that is only laid out and moved.
declare void @rw_print_i64(i64) "gc-leaf-function"
declare void @rw_print_f64(double) "gc-leaf-function"
declare ptr addrspace(1) @rw_alloc(i64, i64)

%padded = type { i8, x86_fp80, i64 }
@padded = global %padded { i8 1, x86_fp80 0xK4000C000000000000001, i64 9 }
@base = global [8 x i8] zeroinitializer
declare x86_fp80 @sinl(x86_fp80)

define void @show(i32 %value) "gc-leaf-function" {
  %wide = sext i32 %value to i64
  call void @rw_print_i64(i64 %wide)
  ret void
}

define void @numbers(double %x, i32 %n, <4 x i1> %mask) noinline "gc-leaf-function" {
  %power = call double @llvm.powi.f64.i32(double %x, i32 %n)
  call void @rw_print_f64(double %power)
  %parts = call { double, i32 } @llvm.frexp.f64.i32(double %power)
  %fraction = extractvalue { double, i32 } %parts, 0
  %exponent = extractvalue { double, i32 } %parts, 1
  call void @rw_print_f64(double %fraction)
  call void @show(i32 %exponent)
  %powers = call <2 x float> @llvm.powi.v2f32.i32(<2 x float> <float 2.0, float 4.0>, i32 %n)
  %lanes = call { <2 x float>, <2 x i32> } @llvm.frexp.v2f32.v2i32(<2 x float> %powers)
  %exponents = extractvalue { <2 x float>, <2 x i32> } %lanes, 1
  %first = extractelement <2 x i32> %exponents, i32 0
  %second = extractelement <2 x i32> %exponents, i32 1
  call void @show(i32 %first)
  call void @show(i32 %second)
  %lane = call i32 @llvm.experimental.cttz.elts.i32.v4i1(<4 x i1> %mask, i1 false)
  call void @show(i32 %lane)
  ret void
}

define void @addresses() "gc-leaf-function" {
  %both = sub <2 x i32> <i32 ptrtoint (ptr getelementptr (i8, ptr @base, i64 5) to i32), i32 ptrtoint (ptr @base to i32)>,
                        splat (i32 ptrtoint (ptr @base to i32))
  %sum = call i32 @llvm.vector.reduce.add.v2i32(<2 x i32> %both)
  call void @show(i32 %sum)
  ret void
}

define void @long_double() "gc-leaf-function" {
  %copy = alloca x86_fp80
  %value = load x86_fp80, ptr getelementptr (%padded, ptr @padded, i32 0, i32 1)
  store x86_fp80 %value, ptr %copy
  %significand = load volatile i64, ptr %copy
  call void @rw_print_i64(i64 %significand)
  %top = getelementptr i8, ptr %copy, i64 8
  %exponent = load volatile i16, ptr %top
  %wide = zext i16 %exponent to i32
  call void @show(i32 %wide)
  %last = load i64, ptr getelementptr (i8, ptr @padded, i64 32)
  call void @rw_print_i64(i64 %last)
  ret void
}

define i32 @main() uwtable gc "statepoint-example" {
  call void @numbers(double 1.5, i32 4, <4 x i1> <i1 0, i1 0, i1 1, i1 1>)
  call void @numbers(double 2.0, i32 -3, <4 x i1> zeroinitializer)
  call void @addresses()
  call void @long_double()

  %box = call ptr addrspace(1) @rw_alloc(i64 0, i64 8)
  store i64 11, ptr addrspace(1) %box
  call void asm sideeffect "", "~{memory},~{dirflag},~{fpsr},~{flags}"() "gc-leaf-function"
  call ptr addrspace(1) @rw_alloc(i64 0, i64 8)
  call void asm sideeffect "", "r"(ptr addrspace(1) %box) "gc-leaf-function"
  %value = load i64, ptr addrspace(1) %box
  %same = call i64 asm "", "=r,0"(i64 %value) "gc-leaf-function"
  %pair = call { i32, i64 } asm "", "=r,=r,1,0"(i64 %same, i32 12) "gc-leaf-function"
  %twelve = extractvalue { i32, i64 } %pair, 0
  %eleven = extractvalue { i32, i64 } %pair, 1
  call void @rw_print_i64(i64 %eleven)
  call void @show(i32 %twelve)
  ret i32 0
}
