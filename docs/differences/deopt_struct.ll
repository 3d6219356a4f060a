; The deopt value is a struct of two 8-byte numbers.
; Look for whether its location in the record has room for both.

declare void @rw_collect()

define void @report({ i64, i64 } %state) gc "statepoint-example" {
entry:
  call void @rw_collect() [ "deopt"({ i64, i64 } %state) ]
  ret void
}
