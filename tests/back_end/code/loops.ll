; show: --stage=asm
; Loops with no moves on their back edges, and two-lane vectors that stay in SSE registers.

; The compare reads the old counter, so the step comes after it. Nothing is kept in rax or rdx.
define i64 @sum_of_quotients(i64 %n, i64 %divisor) {
entry:
  br label %loop
loop:
  %i = phi i64 [ %n, %entry ], [ %next, %loop ]
  %sum = phi i64 [ 0, %entry ], [ %total, %loop ]
  %next = add i64 %i, -2
  %quotient = udiv i64 %i, %divisor
  %total = add i64 %sum, %quotient
  %more = icmp ugt i64 %i, 3
  br i1 %more, label %loop, label %done
done:
  ret i64 %total
}

define void @scale_pair(ptr %p, ptr %q) {
  %a = load <2 x double>, ptr %p, align 8
  %b = load <2 x double>, ptr %q, align 8
  %product = fmul <2 x double> %a, %b
  store <2 x double> %product, ptr %p, align 8
  ret void
}

declare void @collect()

; A pair of references is copied whole, but not from before a safepoint.
define void @copy_references(ptr addrspace(1) %from, ptr addrspace(1) %to) gc "statepoint-example" {
  %pair = load <2 x ptr addrspace(1)>, ptr addrspace(1) %from, align 8
  store <2 x ptr addrspace(1)> %pair, ptr addrspace(1) %to, align 8
  call void @collect()
  store <2 x ptr addrspace(1)> %pair, ptr addrspace(1) %from, align 8
  ret void
}
