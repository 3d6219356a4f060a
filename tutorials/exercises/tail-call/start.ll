; tail-call (chapter 9). @add adds %n to the number in %total, and has %next deal with n - 1, which
; it does by calling @add again. Each round leaves a frame on the stack:
;
;   rootwalk run --gc-stress tail-call.ll
;
; Change @add so that it gives the same total in constant stack. It still has to call %next, and
; to keep its `gc` attribute.

define ptr addrspace(1) @add(i64 %n, ptr addrspace(1) %total, ptr %next) gc "statepoint-example" {
  %less = sub i64 %n, 1
  %result = call ptr addrspace(1) %next(i64 %less, ptr addrspace(1) %total, ptr %next)
  %old = load i64, ptr addrspace(1) %total
  %new = add i64 %old, %n
  store i64 %new, ptr addrspace(1) %total
  ret ptr addrspace(1) %result
}

; ---- The grader puts its own copy in place of this line and all below it. ----

declare ptr addrspace(1) @rw_alloc(i64, i64)
declare void @rw_collect()
declare i32 @printf(ptr, ...)
declare ptr @llvm.stacksave.p0()

@format = constant [44 x i8] c"total %ld, with %ld bytes of stack a round\0A\00"
@bottom = global ptr null

define ptr addrspace(1) @count_down(i64 %n, ptr addrspace(1) %total, ptr %next) gc "statepoint-example" {
  %finished = icmp eq i64 %n, 0
  br i1 %finished, label %done, label %more
more:
  %result = musttail call ptr addrspace(1) @add(i64 %n, ptr addrspace(1) %total, ptr %next)
  ret ptr addrspace(1) %result
done:
  %here = call ptr @llvm.stacksave.p0()
  store ptr %here, ptr @bottom
  call void @rw_collect()
  ret ptr addrspace(1) %total
}

define i32 @main() gc "statepoint-example" {
  %top = call ptr @llvm.stacksave.p0()
  %total = call ptr addrspace(1) @rw_alloc(i64 0, i64 8)
  %result = call ptr addrspace(1) @count_down(i64 10000, ptr addrspace(1) %total, ptr @count_down)
  %sum = load i64, ptr addrspace(1) %result
  %bottom = load ptr, ptr @bottom
  %high = ptrtoint ptr %top to i64
  %low = ptrtoint ptr %bottom to i64
  %bytes = sub i64 %high, %low
  %each = sdiv i64 %bytes, 10000
  %count = call i32 (ptr, ...) @printf(ptr @format, i64 %sum, i64 %each)
  ret i32 0
}
