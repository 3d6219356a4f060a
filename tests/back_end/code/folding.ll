; show: --stage=asm
; What selection folds into one instruction, and what the combiner makes simpler.

@table = global [16 x i32] zeroinitializer

define i64 @address(ptr %array, i64 %index, i64 %sum) {
  %element = getelementptr [4 x i64], ptr %array, i64 1, i64 %index
  %value = load i64, ptr %element
  %total = add i64 %sum, %value
  ret i64 %total
}

define void @read_modify_write() {
  %counter = getelementptr i32, ptr @table, i64 3
  %old = load i32, ptr %counter
  %new = add i32 %old, 5
  store i32 %new, ptr %counter
  ret void
}

; The store may change what was loaded, so the load stays before it.
define i64 @load_before_store(ptr %p, ptr %q, i64 %n) {
  %value = load i64, ptr %p
  store i64 0, ptr %q
  %sum = add i64 %n, %value
  ret i64 %sum
}

define i64 @compare_and_branch(ptr %p, i64 %n) {
  %value = load i64, ptr %p
  %small = icmp slt i64 %value, 10
  %odd = and i64 %n, 1
  %is_odd = icmp ne i64 %odd, 0
  %both = and i1 %small, %is_odd
  br i1 %both, label %yes, label %no
yes:
  ret i64 1
no:
  ret i64 0
}

define i64 @shared_and_divided(i64 %x) {
  %once = mul i64 %x, 9
  %again = mul i64 %x, 9
  %sum = xor i64 %once, 1
  %tenth = udiv i64 %again, 10
  %larger = call i64 @llvm.smax.i64(i64 %sum, i64 %tenth)
  ret i64 %larger
}

declare double @fabs(double)
declare double @sqrt(double) memory(none)
declare double @copysign(double, double)
declare i32 @abs(i32)

define double @inline_library_calls(double %x, i32 %n) {
  %size = call double @fabs(double %x)
  %root = call double @sqrt(double %size)
  %positive = call i32 @abs(i32 %n)
  %scale = sitofp i32 %positive to double
  %result = call double @copysign(double %root, double %scale)
  ret double %result
}

define i32 @jump_table(i32 %n) {
  switch i32 %n, label %other [ i32 1, label %one
                                i32 2, label %two
                                i32 4, label %one
                                i32 5, label %two ]
one:
  ret i32 10
two:
  ret i32 20
other:
  ret i32 0
}
