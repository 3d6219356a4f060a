; show: --stage=asm
; A loop's vectors stay in SSE registers, unless a lane is a global's address or deopt state.

@cell = global i64 0
declare void @work()

define i32 @sum_of_bytes(ptr %bytes, i64 %count) {
entry:
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %loop]
  %sums = phi <4 x i32> [<i32 1, i32 2, i32 3, i32 4>, %entry], [%more, %loop]
  %place = getelementptr i8, ptr %bytes, i64 %i
  %narrow = load <4 x i8>, ptr %place
  %wide = zext <4 x i8> %narrow to <4 x i32>
  %more = add <4 x i32> %sums, %wide
  %next = add i64 %i, 4
  %goes_on = icmp ult i64 %next, %count
  br i1 %goes_on, label %loop, label %done
done:
  %last = extractelement <4 x i32> %more, i32 3
  ret i32 %last
}

define void @addresses(ptr %p, i1 %keeps) {
entry:
  %old = load <2 x ptr>, ptr %p
  br i1 %keeps, label %join, label %other
other:
  br label %join
join:
  %pair = phi <2 x ptr> [%old, %entry], [<ptr @cell, ptr null>, %other]
  store <2 x ptr> %pair, ptr %p
  ret void
}

define void @recorded(ptr %p) {
  %pair = load <2 x i64>, ptr %p
  call void @work() ["deopt"(<2 x i64> %pair)]
  ret void
}
