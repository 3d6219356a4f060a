; One call, to lower for two targets. The module names neither.
declare i32 @scale(i8 signext, double)

define i32 @caller(i8 %step, double %by) {
entry:
  %result = call i32 @scale(i8 signext %step, double %by)
  ret i32 %result
}
