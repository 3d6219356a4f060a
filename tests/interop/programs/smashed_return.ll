; A function returns to an address that is none, and the report names it.
; status: 8
; err: in @smash: invalid memory access
declare void @rw_collect()

define void @smash() {
  %word = alloca i64
  br label %loop
loop:
  %i = phi i64 [ 0, %0 ], [ %next, %loop ]
  %place = getelementptr i64, ptr %word, i64 %i
  store volatile i64 u0x4141414141414141, ptr %place
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, 6
  br i1 %more, label %loop, label %done
done:
  ret void
}

define i32 @main() {
  call void @rw_collect()
  call void @smash()
  ret i32 0
}
