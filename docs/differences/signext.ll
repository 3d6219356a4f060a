; @show counts on its caller to extend the byte, and the call doesn't repeat `signext`.
; Look for whether the statepoint still extends it. Should print -1.

declare void @rw_print_i64(i64) "gc-leaf-function"

define void @show(i8 signext %byte) {
  %word = sext i8 %byte to i32
  %wide = sext i32 %word to i64
  call void @rw_print_i64(i64 %wide)
  ret void
}

define i32 @main() gc "statepoint-example" {
  call void @show(i8 -1)
  ret i32 0
}
