; The absolute value of a number.

define i64 @absolute(i64 %x) {
entry:
  %negative = icmp slt i64 %x, 0
  br i1 %negative, label %flip, label %done

flip:
  %flipped = sub i64 0, %x
  br label %done

done:
  %result = phi i64 [ %x, %entry ], [ %flipped, %flip ]
  ret i64 %result
}
