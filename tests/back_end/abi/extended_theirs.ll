; Each gives the top 64 bits of an i96 that is extended to 128. LLVM just reads them from the
; register, since the attribute promises that they are there.

declare signext i96 @signed_result()
declare zeroext i96 @unsigned_result()

define i64 @signed_top(i96 signext %x) {
  %wide = sext i96 %x to i128
  %shifted = lshr i128 %wide, 64
  %top = trunc i128 %shifted to i64
  ret i64 %top
}

define i64 @unsigned_top(i96 zeroext %x) {
  %wide = zext i96 %x to i128
  %shifted = lshr i128 %wide, 64
  %top = trunc i128 %shifted to i64
  ret i64 %top
}

define i64 @signed_top_on_stack([6 x i64] %padding, i96 signext %x) {
  %wide = sext i96 %x to i128
  %shifted = lshr i128 %wide, 64
  %top = trunc i128 %shifted to i64
  ret i64 %top
}

define i64 @top_of_signed_result() {
  %x = call signext i96 @signed_result()
  %wide = sext i96 %x to i128
  %shifted = lshr i128 %wide, 64
  %top = trunc i128 %shifted to i64
  ret i64 %top
}

define i64 @top_of_unsigned_result() {
  %x = call zeroext i96 @unsigned_result()
  %wide = zext i96 %x to i128
  %shifted = lshr i128 %wide, 64
  %top = trunc i128 %shifted to i64
  ret i64 %top
}
