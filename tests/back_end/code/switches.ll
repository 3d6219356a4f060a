; show: --stage=machine
; A switch is a search over its cases, with a jump table for each dense run.

define i32 @few(i8 %x) {
entry:
  switch i8 %x, label %other [ i8 -1, label %join  i8 3, label %join ]
other:
  br label %join
join:
  %result = phi i32 [ 1, %entry ], [ 1, %entry ], [ 0, %other ]
  ret i32 %result
}

define i32 @dense_and_sparse(i64 %x) {
entry:
  switch i64 %x, label %other [
    i64 10, label %even  i64 11, label %odd  i64 12, label %even  i64 15, label %odd
    i64 1000, label %even  i64 2001, label %odd  i64 3000, label %even  i64 8589934593, label %odd ]
even:
  ret i32 2
odd:
  ret i32 1
other:
  ret i32 0
}

define i32 @wide(i128 %x) {
entry:
  switch i128 %x, label %other [ i128 5, label %found  i128 18446744073709551621, label %found ]
found:
  ret i32 1
other:
  ret i32 0
}
