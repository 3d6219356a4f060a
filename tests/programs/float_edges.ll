; What clang makes of `modf`, and of a conversion that is then clamped, at the edges of each range.
declare i32 @printf(ptr, ...)

@parts = private constant [10 x i8] c"%g %g %g\0A\00"
@integers = private constant [26 x i8] c"%d %d %d %ld %lu %lx %lx\0A\00"
@inputs = private constant [13 x double] [
  double 0.0, double -0.0, double 2.75, double -2.75, double -3.0, double 255.5, double 32768.0,
  double -32768.5, double 0x43E0000000000000, double 1.0e30, double 0x7FF0000000000000,
  double 0xFFF0000000000000, double 0x7FF8000000000000]

define void @show(double %x) {
  %parts = call { double, double } @llvm.modf.f64(double %x)
  %fraction = extractvalue { double, double } %parts, 0
  %whole = extractvalue { double, double } %parts, 1
  call i32 (ptr, ...) @printf(ptr @parts, double %x, double %fraction, double %whole)

  %float = fptrunc double %x to float
  %lanes = insertelement <2 x float> zeroinitializer, float %float, i32 1
  %bit = call i1 @llvm.fptosi.sat.i1.f64(double %x)
  %bytes = call <2 x i8> @llvm.fptoui.sat.v2i8.v2f32(<2 x float> %lanes)
  %short = call i16 @llvm.fptosi.sat.i16.f32(float %float)
  %long = call i64 @llvm.fptosi.sat.i64.f64(double %x)
  %unsigned = call i64 @llvm.fptoui.sat.i64.f64(double %x)
  %wide = call i128 @llvm.fptoui.sat.i128.f32(float %float)
  %byte = extractelement <2 x i8> %bytes, i32 1
  %a = sext i1 %bit to i32
  %b = zext i8 %byte to i32
  %c = sext i16 %short to i32
  %upper = lshr i128 %wide, 64
  %high = trunc i128 %upper to i64
  %low = trunc i128 %wide to i64
  call i32 (ptr, ...) @printf(ptr @integers, i32 %a, i32 %b, i32 %c, i64 %long, i64 %unsigned,
                              i64 %high, i64 %low)
  ret void
}

define i32 @main() {
entry:
  br label %loop
loop:
  %index = phi i64 [ 0, %entry ], [ %next, %loop ]
  %place = getelementptr double, ptr @inputs, i64 %index
  %x = load double, ptr %place
  call void @show(double %x)
  %next = add i64 %index, 1
  %more = icmp ult i64 %next, 13
  br i1 %more, label %loop, label %done
done:
  ret i32 0
}
