; What a front end for a small ML might write, for the heap of collector.c:
;
;   let rec adders n = if n = 0 then [] else (fun x -> x + n) :: adders (n - 1)
;   print "sum:" (fold (fun x f -> f x) 0 (adders 100))
;
; The integer n is the word 2n + 1. A closure is {code, n}, and a list's cell {head, tail}.
target triple = "x86_64-pc-linux-gnu"

declare ptr addrspace(1) @gc_alloc(i64)
declare i32 @printf(ptr, ...) "gc-leaf-function"

@label = internal addrspace(1) constant [5 x i8] c"sum:\00", align 8
@format = internal constant [8 x i8] c"%s %ld\0A\00"

define i32 @main() uwtable gc "statepoint-example" {
  call void @report(ptr addrspace(1) @label, ptr addrspace(1) inttoptr (i64 201 to ptr addrspace(1)))
  ret i32 0
}

define void @report(ptr addrspace(1) %label, ptr addrspace(1) %n) uwtable gc "statepoint-example" {
entry:
  %list = call ptr addrspace(1) @adders(ptr addrspace(1) %n)
  br label %fold
fold:
  %cell = phi ptr addrspace(1) [ %list, %entry ], [ %rest, %fold ]
  %x = phi i64 [ 1, %entry ], [ %y, %fold ]
  %f = load ptr addrspace(1), ptr addrspace(1) %cell
  %code = load ptr, ptr addrspace(1) %f
  %y = call i64 %code(ptr addrspace(1) %f, i64 %x)
  %tail = getelementptr i8, ptr addrspace(1) %cell, i64 8
  %rest = load ptr addrspace(1), ptr addrspace(1) %tail
  %is_last = icmp eq ptr addrspace(1) %rest, null
  br i1 %is_last, label %done, label %fold
done:
  %sum = ashr i64 %y, 1
  call i32 (ptr, ...) @printf(ptr @format, ptr addrspace(1) %label, i64 %sum)
  ret void
}

define ptr addrspace(1) @adders(ptr addrspace(1) %n) uwtable gc "statepoint-example" {
entry:
  %bits = ptrtoint ptr addrspace(1) %n to i64
  %is_zero = icmp eq i64 %bits, 1
  br i1 %is_zero, label %empty, label %more
empty:
  ret ptr addrspace(1) null
more:
  %less_bits = sub i64 %bits, 2
  %less = inttoptr i64 %less_bits to ptr addrspace(1)
  %rest = call ptr addrspace(1) @adders(ptr addrspace(1) %less)
  %f = call ptr addrspace(1) @gc_alloc(i64 2)
  store ptr @add, ptr addrspace(1) %f
  %captured = getelementptr i8, ptr addrspace(1) %f, i64 8
  store ptr addrspace(1) %n, ptr addrspace(1) %captured
  %cell = call ptr addrspace(1) @gc_alloc(i64 2)
  store ptr addrspace(1) %f, ptr addrspace(1) %cell
  %tail = getelementptr i8, ptr addrspace(1) %cell, i64 8
  store ptr addrspace(1) %rest, ptr addrspace(1) %tail
  ret ptr addrspace(1) %cell
}

define i64 @add(ptr addrspace(1) %self, i64 %x) uwtable gc "statepoint-example" {
  %captured = getelementptr i8, ptr addrspace(1) %self, i64 8
  %n = load i64, ptr addrspace(1) %captured
  %twice_tagged = add i64 %x, %n
  %result = sub i64 %twice_tagged, 1
  ret i64 %result
}
