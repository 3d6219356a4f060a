; Counts down from a hundred million by recursion, which fits the stack only if the calls are jumps.
; explore with: -O

declare void @rw_print_i64(i64) "gc-leaf-function"

define i64 @countdown(i64 %n) gc "statepoint-example" {
entry:
  %finished = icmp eq i64 %n, 0
  br i1 %finished, label %done, label %more

more:
  %fewer = sub i64 %n, 1
  %result = tail call i64 @countdown(i64 %fewer)
  ret i64 %result

done:
  ret i64 0
}

define i32 @main() gc "statepoint-example" {
entry:
  %result = call i64 @countdown(i64 100000000)
  call void @rw_print_i64(i64 %result)
  ret i32 0
}
