; A static object with a tag in its top bits, as an instruction's operand.
; out: 144115188075855872 -4611686018427387904 9
declare void @rw_print_i64(i64)
declare i32 @puts(ptr)
@object = global i64 9
define void @print_distance(ptr %from, ptr %to) {
  %low = ptrtoint ptr %from to i64
  %high = ptrtoint ptr %to to i64
  %distance = sub i64 %high, %low
  call void @rw_print_i64(i64 %distance)
  ret void
}
define i32 @main() {
  call void @print_distance(ptr @object, ptr getelementptr (i8, ptr @object, i64 144115188075855872))
  call void @print_distance(ptr @puts, ptr getelementptr (i8, ptr @puts, i64 -4611686018427387904))
  %untagged = getelementptr i8, ptr getelementptr (i8, ptr @object, i64 4294967296), i64 -4294967296
  %value = load i64, ptr %untagged
  call void @rw_print_i64(i64 %value)
  ret i32 0
}
