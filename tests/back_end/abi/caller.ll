; Calls callee.ll, and prints what comes back.

%Big = type { i64, i64, i64 }

@chain = global i64 11
@small = global %Big { i64 1, i64 2, i64 3 }
@large = global { [39 x i64], i64 } { [39 x i64] zeroinitializer, i64 40 }, align 16
@format = constant [49 x i8] c"%ld %ld\0A%g %g\0A%ld %g %d %ld\0A%ld %ld\0A%ld %ld %ld\0A\00"

declare i32 @printf(ptr, ...)
declare i128 @wide(i64, i64, i64, i64, i64, i128, i64)
declare <2 x float> @floats(<2 x float>, <4 x i32>, <4 x double>)
declare { i64, double, i32, i64 } @mixed(ptr nest, i8 signext, i64 inreg)
declare [5 x i64] @through_memory(i64)
declare void @copies(ptr sret(%Big), ptr byval(%Big), ptr byval([40 x i64]) align 16)

define i32 @main() {
  %out = alloca %Big
  %wide = call i128 @wide(i64 0, i64 0, i64 0, i64 0, i64 0, i128 36893488147419103235, i64 7)
  %halves = bitcast i128 %wide to <2 x i64>
  %low = extractelement <2 x i64> %halves, i32 0
  %high = extractelement <2 x i64> %halves, i32 1

  %floats = call <2 x float> @floats(<2 x float> <float 0.5, float 0.25>, <4 x i32> <i32 1, i32 2, i32 3, i32 4>,
                                     <4 x double> <double 5.0, double 6.0, double 7.0, double 8.0>)
  %doubles = fpext <2 x float> %floats to <2 x double>
  %x = extractelement <2 x double> %doubles, i32 0
  %y = extractelement <2 x double> %doubles, i32 1

  %mixed = call { i64, double, i32, i64 } @mixed(ptr nest @chain, i8 signext -12, i64 inreg 13)
  %m0 = extractvalue { i64, double, i32, i64 } %mixed, 0
  %m1 = extractvalue { i64, double, i32, i64 } %mixed, 1
  %m2 = extractvalue { i64, double, i32, i64 } %mixed, 2
  %m3 = extractvalue { i64, double, i32, i64 } %mixed, 3

  %five = call [5 x i64] @through_memory(i64 44)
  %f3 = extractvalue [5 x i64] %five, 3
  %f4 = extractvalue [5 x i64] %five, 4

  call void @copies(ptr sret(%Big) %out, ptr byval(%Big) @small, ptr byval([40 x i64]) align 16 @large)
  %big = load %Big, ptr %out
  %b0 = extractvalue %Big %big, 0
  %b2 = extractvalue %Big %big, 2
  %unspoiled = load i64, ptr @small

  call i32 (ptr, ...) @printf(ptr @format, i64 %low, i64 %high, double %x, double %y, i64 %m0, double %m1,
                              i32 %m2, i64 %m3, i64 %f3, i64 %f4, i64 %b0, i64 %b2, i64 %unspoiled)
  ret i32 0
}
