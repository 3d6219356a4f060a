; A deopt value that the program computes reads the same as a constant, whatever its width.
; llc-22: it stores an i20 with no sign
declare void @rw_print_deopt_state()

@minus_six = global i128 -6

define i32 @main() gc "statepoint-example" {
  %wide = load volatile i128, ptr @minus_six
  %i7 = trunc i128 %wide to i7
  %i20 = trunc i128 %wide to i20
  %i24 = trunc i128 %wide to i24
  %i33 = trunc i128 %wide to i33
  %i56 = trunc i128 %wide to i56
  %i65 = trunc i128 %wide to i65
  %i96 = trunc i128 %wide to i96
  call void @rw_print_deopt_state()
      [ "deopt"(i7 %i7, i20 %i20, i24 %i24, i33 %i33, i56 %i56, i65 %i65, i96 %i96) ]
  call void @rw_print_deopt_state() [ "deopt"(i7 -6, i20 -6, i24 -6, i65 -6, i96 -6, i20 %i20) ]
  call void @rw_print_deopt_state() "deopt-lowering"="live-in" [ "deopt"(i20 %i20, i24 %i24) ]
  ; The register's own value must not have been extended.
  %unsigned = zext i20 %i20 to i64
  call void @rw_print_deopt_state() [ "deopt"(i64 %unsigned) ]
  ret i32 0
}
