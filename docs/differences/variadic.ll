; dprintf is variadic, has a result, and is not known to be a leaf.
; Look for whether its call can be a statepoint. Should print 42.

declare i32 @dprintf(i32, ptr, ...)

@format = constant [4 x i8] c"%d\0A\00"

define i32 @main() gc "statepoint-example" {
  %length = call i32 (i32, ptr, ...) @dprintf(i32 1, ptr @format, i32 42)
  ret i32 0
}
