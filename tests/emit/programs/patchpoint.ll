; A patchpoint calls its target with its first arguments, some on the stack, and gives the result.
; Its record is at the start of its bytes, and LLVM's 13 bytes on is the return address.
module asm ".globl __LLVM_StackMaps"
@__LLVM_StackMaps = external global i8
declare void @rw_print_i64(i64)

define i64 @weigh(i64 %a, i64 %b, i64 %c, i64 %d, i64 %e, i64 %f, i64 %g, double %h) {
  %return = call ptr @llvm.returnaddress(i32 0)
  %function = load i64, ptr getelementptr (i8, ptr @__LLVM_StackMaps, i64 16)
  %offset = load i32, ptr getelementptr (i8, ptr @__LLVM_StackMaps, i64 48)
  %wide = zext i32 %offset to i64
  %start = add i64 %function, %wide
  %end = ptrtoint ptr %return to i64
  %length = sub i64 %end, %start
  call void @rw_print_i64(i64 %length)
  %tens = mul i64 %g, 10
  %sum = add i64 %tens, %a
  %more = fptosi double %h to i64
  %all = add i64 %sum, %more
  ret i64 %all
}

define i32 @main(i32 %argc) {
  %one = sext i32 %argc to i64
  %result = call i64 (i64, i32, ptr, i32, ...) @llvm.experimental.patchpoint.i64(i64 7, i32 20, ptr @weigh, i32 8,
      i64 %one, i64 2, i64 3, i64 4, i64 5, i64 6, i64 7, double 100.0, i64 %one, i32 %argc)
  call void (i64, i32, ...) @llvm.experimental.stackmap(i64 8, i32 3, i64 %result)
  call void @rw_print_i64(i64 %result)
  call void @rw_print_i64(i64 %one)
  ret i32 0
}
