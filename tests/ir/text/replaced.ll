; What is read as something else: `va_arg`, computed gotos, assembly with no instructions, and
; aggregates of expressions that don't fold.
module asm ".globl __LLVM_StackMaps, shown; .weak optional # and a comment"
module asm "\09.weak unheard_of"

@shown = internal global x86_fp80 0xK3FFF8000000000000000
@labels = global [2 x ptr] [ptr blockaddress(@jump, %b), ptr blockaddress(@jump, %1)]
declare void @optional()

define double @next(ptr %list) {
  %value = va_arg ptr %list, double
  ret double %value
}

define i1 @jump(ptr %target) {
  indirectbr ptr %target, [label %1, label %b, label %b]
1:
  ret i1 false
b:
  ret i1 true
}

define i64 @barrier(ptr addrspace(1) %p, i64 %n) {
  call void asm sideeffect "", "r,~{memory}"(ptr addrspace(1) %p)
  %same = call i64 asm "", "=r,0"(i64 %n)
  ret i64 %same
}

define { i8, <2 x i32> } @lanes(i32 %n) {
entry:
  switch i32 %n, label %join [ i32 0, label %join ]
join:
  %both = phi { i8, <2 x i32> } [ { i8 1, <2 x i32> <i32 ptrtoint (ptr @shown to i32), i32 2> }, %entry ],
                                [ { i8 1, <2 x i32> <i32 ptrtoint (ptr @shown to i32), i32 2> }, %entry ]
  ret { i8, <2 x i32> } %both
}
