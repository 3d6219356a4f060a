; show: --stage=asm
; show: --stage=asm --isel=fast --function=fields
; An address plus a constant, and a comparison with one, are computed where they are used.

declare void @work()

; Only %p is kept across the call, and the branch compares %n for itself.
define void @fields(ptr %p, i64 %n) {
entry:
  %first = getelementptr i8, ptr %p, i64 8
  %second = getelementptr i8, ptr %first, i64 8
  %is_small = icmp ult i64 %n, 10
  call void @work()
  br label %choose
choose:
  br i1 %is_small, label %small, label %large
small:
  store i64 1, ptr %first
  ret void
large:
  store i64 2, ptr %second
  ret void
}

; %next replaces %p, so it is made once.
define void @clear(ptr %start, ptr %end) {
entry:
  br label %loop
loop:
  %p = phi ptr [%start, %entry], [%next, %latch]
  store i8 0, ptr %p
  %next = getelementptr i8, ptr %p, i64 1
  br label %latch
latch:
  %is_done = icmp eq ptr %next, %end
  br i1 %is_done, label %done, label %loop
done:
  ret void
}

; A table for every value of the condition needs no check.
define i32 @every_case(i2 %x) {
entry:
  switch i2 %x, label %a [i2 0, label %a  i2 1, label %b  i2 2, label %a  i2 3, label %b]
a:
  ret i32 1
b:
  ret i32 2
}

; The record must name the place that %is_large is stored in, so that is not repeated.
define void @recorded(i64 %n) {
entry:
  %is_large = icmp sgt i64 %n, 5
  br label %next
next:
  call void @work() ["deopt"(i1 %is_large)]
  ret void
}
