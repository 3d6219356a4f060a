; Gives 96-bit integers to extended_theirs.ll, which counts on their being extended to 128. Each is
; cut from a wider number, so the bits above it are wrong unless the call or the return extends it.

@wide = global [2 x i64] [i64 0, i64 6148914694099828734] ; 0x55555555FFFFFFFE

declare i64 @signed_top(i96 signext)
declare i64 @unsigned_top(i96 zeroext)
declare i64 @signed_top_on_stack([6 x i64], i96 signext)
declare i64 @top_of_signed_result()
declare i64 @top_of_unsigned_result()
declare void @rw_print_i64(i64)

define signext i96 @signed_result() {
  %wide = load volatile i128, ptr @wide, align 8
  %cut = trunc i128 %wide to i96
  ret i96 %cut
}

define zeroext i96 @unsigned_result() {
  %wide = load volatile i128, ptr @wide, align 8
  %cut = trunc i128 %wide to i96
  ret i96 %cut
}

define i32 @main() {
  %wide = load volatile i128, ptr @wide, align 8
  %cut = trunc i128 %wide to i96
  %a = call i64 @signed_top(i96 signext %cut)
  call void @rw_print_i64(i64 %a)
  %b = call i64 @unsigned_top(i96 zeroext %cut)
  call void @rw_print_i64(i64 %b)
  %c = call i64 @signed_top_on_stack([6 x i64] zeroinitializer, i96 signext %cut)
  call void @rw_print_i64(i64 %c)
  %d = call i64 @top_of_signed_result()
  call void @rw_print_i64(i64 %d)
  %e = call i64 @top_of_unsigned_result()
  call void @rw_print_i64(i64 %e)
  ret i32 0
}
