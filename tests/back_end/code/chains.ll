; show: --stage=dag
; A load that is asked for twice is one node, which the next store waits for once.

define i64 @twice(ptr %p, ptr %q) {
  %a = load i64, ptr %p
  %b = load i64, ptr %p
  store i64 %b, ptr %q
  ret i64 %a
}
