; show: --stage=slots
; show: --stage=asm --spill-slots=home
; show: --stage=asm --spill-slots=llvm
; show: --stage=asm --spill-slots=fresh
; A home is stored once. LLVM's search finds the slot at the second call, and loses it at the loop.

declare void @collect()

define void @walk(ptr addrspace(1) %object, i64 %state) gc "statepoint-example" {
entry:
  call void @collect() [ "deopt"(i64 %state) ]
  call void @collect() [ "deopt"(i64 %state) ]
  br label %loop
loop:
  call void @collect()
  %more = load i1, ptr addrspace(1) %object
  br i1 %more, label %loop, label %done
done:
  ret void
}
