; show: --stage=machine
; Each reason for making a tail call, or not.

declare i64 @next(i64) "gc-leaf-function"
declare i8 @narrow() "gc-leaf-function"
declare ptr @identity(ptr returned)
declare i64 @seven(i64, i64, i64, i64, i64, i64, i64)

define ptr @through_a_cast(i64 %n) {
  %result = tail call i64 @next(i64 %n)
  %pointer = inttoptr i64 %result to ptr
  ret ptr %pointer
}

define ptr @returned_argument(ptr %p) {
  tail call ptr @identity(ptr %p)
  ret ptr %p
}

define i64 @work_remains(i64 %n) {
  %result = tail call i64 @next(i64 %n)
  %more = add i64 %result, 1
  ret i64 %more
}

define signext i8 @must_extend() {
  %result = tail call i8 @narrow()
  ret i8 %result
}

define i64 @stack_arguments(i64 %n) {
  %result = tail call i64 @seven(i64 %n, i64 0, i64 0, i64 0, i64 0, i64 0, i64 7)
  ret i64 %result
}

define i64 @guaranteed(i64 %a, i64 %b, i64 %c, i64 %d, i64 %e, i64 %f, i64 %g) {
  %result = musttail call i64 @seven(i64 %g, i64 %b, i64 %c, i64 %d, i64 %e, i64 %f, i64 %a)
  ret i64 %result
}

define ptr @statepoint(ptr %p) gc "statepoint-example" {
  %result = tail call ptr @identity(ptr %p)
  ret ptr %result
}
