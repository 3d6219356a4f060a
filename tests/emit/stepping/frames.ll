; One function for each shape of frame. Each calls the next, and the last returns at once.
declare void @touch(ptr)

define i64 @early_exit(i64 %n) {
  %is_zero = icmp eq i64 %n, 0
  br i1 %is_zero, label %quick, label %slow
quick:
  ret i64 0
slow:
  %a = call i64 @early_exit(i64 0)
  %b = call i64 @large(i64 %n)
  %sum = add i64 %a, %b
  %total = add i64 %sum, %n
  ret i64 %total
}

define i64 @large(i64 %n) {
  %buffer = alloca [20000 x i8]
  call void @touch(ptr %buffer)
  %result = call i64 @dynamic(i64 %n)
  %sum = add i64 %result, %n
  ret i64 %sum
}

define i64 @dynamic(i64 %n) {
  %buffer = alloca i64, i64 %n
  call void @touch(ptr %buffer)
  %result = call i64 @realigned(i64 %n)
  %sum = add i64 %result, %n
  ret i64 %sum
}

define i64 @realigned(i64 %n) {
  %aligned = alloca i64, align 128
  %buffer = alloca i64, i64 %n
  call void @touch(ptr %aligned)
  call void @touch(ptr %buffer)
  %result = call coldcc i64 @cold(i64 %n)
  %sum = add i64 %result, %n
  ret i64 %sum
}

define coldcc i64 @cold(i64 %n) {
  %result = call tailcc i64 @with_tail_room(i64 %n)
  ret i64 %result
}

define tailcc i64 @never_called([9 x i64] %arguments) {
  unreachable
}

define tailcc i64 @with_tail_room(i64 %n) {
  %result = call i64 @tail_calling(i64 %n)
  %is_negative = icmp slt i64 %result, 0
  br i1 %is_negative, label %jump, label %return
jump:
  %other = musttail call tailcc i64 @never_called([9 x i64] zeroinitializer)
  ret i64 %other
return:
  ret i64 %result
}

define i64 @tail_calling(i64 %n) {
  call void @touch(ptr null)
  %zero = sub i64 %n, 5
  %result = musttail call i64 @early_exit(i64 %zero)
  ret i64 %result
}
