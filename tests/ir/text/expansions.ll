; Intrinsics that are read as plain instructions.
declare { double, double } @llvm.modf.f64(double)

define double @fraction(double %x) {
  %parts = call { double, double } @llvm.modf.f64(double %x)
  %fraction = extractvalue { double, double } %parts, 0
  ret double %fraction
}

define i16 @clamp(float) {
  %2 = tail call i16 @llvm.fptosi.sat.i16.f32(float %0)
  ret i16 %2
}

define <2 x i8> @clamp_lanes(<2 x double> %x) {
  %bytes = call <2 x i8> @llvm.fptoui.sat.v2i8.v2f64(<2 x double> %x)
  ret <2 x i8> %bytes
}
