; Called by caller.ll. Either may be compiled by LLVM, so the two must agree on where all this goes.

%Big = type { i64, i64, i64 }

define i128 @wide(i64 %a, i64 %b, i64 %c, i64 %d, i64 %e, i128 %split, i64 %last) {
  %extended = zext i64 %last to i128
  %product = mul i128 %split, %extended
  ret i128 %product
}

define <2 x float> @floats(<2 x float> %pair, <4 x i32> %four, <4 x double> %eight) {
  %int = extractelement <4 x i32> %four, i32 3
  %real = extractelement <4 x double> %eight, i32 2
  %first = sitofp i32 %int to float
  %second = fptrunc double %real to float
  %half = insertelement <2 x float> poison, float %first, i32 0
  %whole = insertelement <2 x float> %half, float %second, i32 1
  %sum = fadd <2 x float> %pair, %whole
  ret <2 x float> %sum
}

define { i64, double, i32, i64 } @mixed(ptr nest %chain, i8 signext %small, i64 inreg %n) {
  %link = load i64, ptr %chain
  %int = sext i8 %small to i32
  %one = insertvalue { i64, double, i32, i64 } { i64 0, double 0.5, i32 0, i64 0 }, i64 %link, 0
  %two = insertvalue { i64, double, i32, i64 } %one, i32 %int, 2
  %three = insertvalue { i64, double, i32, i64 } %two, i64 %n, 3
  ret { i64, double, i32, i64 } %three
}

define [5 x i64] @through_memory(i64 %n) {
  %result = insertvalue [5 x i64] [i64 1, i64 2, i64 3, i64 4, i64 5], i64 %n, 3
  ret [5 x i64] %result
}

define void @copies(ptr sret(%Big) %out, ptr byval(%Big) %small, ptr byval([40 x i64]) align 16 %large) {
  %end = getelementptr i64, ptr %large, i64 39
  %last = load i64, ptr %end
  store i64 %last, ptr %small
  %whole = load %Big, ptr %small
  store %Big %whole, ptr %out
  ret void
}
