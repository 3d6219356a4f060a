; In the manner of an ML compiler. Every value is a reference, the integer n is 2n+1, and [] is 1.
; It has closures, a static string, a static closure, a global, a card table and an arena.
;
; Each `bug` line plants one bug: the warning that it deserves, a text and what replaces it.
; options: --numbers=1:1
; prints: 610 385 hello 20 -1 7 55 12
; bug: missing-gc | %list) gc "statepoint-example" { ; map | %list) {
; bug: false-leaf | %tail) gc "statepoint-example" { ; cons | %tail) "gc-leaf-function" {
; bug: hidden-reference | %second.word = load i64, ptr addrspace(1) %second.at ; swap | %second.word = add i64 %second.early, 0
; bug: hidden-reference | %card.index = lshr i64 %cell.bits, 9 | %card.index = lshr i64 %cell.before, 9
; bug: hidden-reference | store ptr addrspace(1) %env, ptr addrspace(1) %env.at | store i64 %env.bits, ptr addrspace(1) %env.at
; bug: hidden-reference | %saved = alloca [2 x ptr addrspace(1)] | %saved = alloca [16 x i8]
; bug: hidden-reference | %holder = call ptr addrspace(1) @rw_alloc(i64 1, i64 0) | %holder = call ptr addrspace(1) @rw_alloc(i64 0, i64 8)
; bug: interior-pointer | ret ptr addrspace(1) %pair ; swap | ret ptr addrspace(1) %new.second
; bug: hidden-reference | store i64 12, ptr addrspace(1) %fresh | store i64 12, ptr %next

declare ptr addrspace(1) @rw_alloc(i64, i64)
declare void @rw_collect()
declare void @rw_print_i64(i64)
declare i32 @puts(ptr)
declare void @llvm.memcpy.p0.p1.i64(ptr, ptr addrspace(1), i64, i1)

@text = private constant [6 x i8] c"hello\00", align 8
@square.closure = private addrspace(1) constant { ptr } { ptr @square }
@toplevel = global ptr addrspace(1) null
@cards = internal global [4096 x i8] zeroinitializer
@arena = internal global [64 x i64] zeroinitializer
@free = global ptr @arena

define void @print_int(ptr addrspace(1) %n) gc "statepoint-example" {
  %bits = ptrtoint ptr addrspace(1) %n to i64
  %value = ashr i64 %bits, 1
  call void @rw_print_i64(i64 %value)
  ret void
}

; The integers are converted once, and kept across calls that collect.
define ptr addrspace(1) @fib(ptr addrspace(1) %n) gc "statepoint-example" {
entry:
  %bits = ptrtoint ptr addrspace(1) %n to i64
  %small = icmp slt i64 %bits, 5
  br i1 %small, label %base, label %step
base:
  %garbage = call ptr addrspace(1) @cons(ptr addrspace(1) %n, ptr addrspace(1) inttoptr (i64 1 to ptr addrspace(1)))
  %same = inttoptr i64 %bits to ptr addrspace(1)
  ret ptr addrspace(1) %same
step:
  %less1 = sub i64 %bits, 2
  %n1 = inttoptr i64 %less1 to ptr addrspace(1)
  %a = call ptr addrspace(1) @fib(ptr addrspace(1) %n1)
  %a.bits = ptrtoint ptr addrspace(1) %a to i64
  %less2 = sub i64 %bits, 4
  %n2 = inttoptr i64 %less2 to ptr addrspace(1)
  %b = call ptr addrspace(1) @fib(ptr addrspace(1) %n2)
  %b.bits = ptrtoint ptr addrspace(1) %b to i64
  %a.even = sub i64 %a.bits, 1
  %sum = add i64 %a.even, %b.bits
  %result = inttoptr i64 %sum to ptr addrspace(1)
  ret ptr addrspace(1) %result
}

define ptr addrspace(1) @cons(ptr addrspace(1) %head, ptr addrspace(1) %tail) gc "statepoint-example" { ; cons
  %cell = call ptr addrspace(1) @rw_alloc(i64 2, i64 0)
  store ptr addrspace(1) %head, ptr addrspace(1) %cell
  %at = getelementptr i8, ptr addrspace(1) %cell, i64 8
  store ptr addrspace(1) %tail, ptr addrspace(1) %at
  ret ptr addrspace(1) %cell
}

define ptr addrspace(1) @upto(ptr addrspace(1) %n) gc "statepoint-example" {
entry:
  %bits = ptrtoint ptr addrspace(1) %n to i64
  %zero = icmp eq i64 %bits, 1
  br i1 %zero, label %nil, label %more
nil:
  ret ptr addrspace(1) inttoptr (i64 1 to ptr addrspace(1))
more:
  %less = getelementptr i8, ptr addrspace(1) %n, i64 -2
  %rest = call ptr addrspace(1) @upto(ptr addrspace(1) %less)
  %list = call ptr addrspace(1) @cons(ptr addrspace(1) %n, ptr addrspace(1) %rest)
  ret ptr addrspace(1) %list
}

define ptr addrspace(1) @square(ptr addrspace(1) %self, ptr addrspace(1) %x) gc "statepoint-example" {
  %bits = ptrtoint ptr addrspace(1) %x to i64
  %n = ashr i64 %bits, 1
  call void @rw_collect()
  %product = mul i64 %n, %n
  %twice = shl i64 %product, 1
  %tagged = or i64 %twice, 1
  %result = inttoptr i64 %tagged to ptr addrspace(1)
  ret ptr addrspace(1) %result
}

; The code pointer is loaded from the closure as a plain pointer, and called after a collection.
define ptr addrspace(1) @map(ptr addrspace(1) %f, ptr addrspace(1) %list) gc "statepoint-example" { ; map
entry:
  %empty = icmp eq ptr addrspace(1) %list, inttoptr (i64 1 to ptr addrspace(1))
  br i1 %empty, label %nil, label %more
nil:
  ret ptr addrspace(1) %list
more:
  %code = load ptr, ptr addrspace(1) %f
  %at = getelementptr i8, ptr addrspace(1) %list, i64 8
  %tail = load ptr addrspace(1), ptr addrspace(1) %at
  %rest = call ptr addrspace(1) @map(ptr addrspace(1) %f, ptr addrspace(1) %tail)
  %head = load ptr addrspace(1), ptr addrspace(1) %list
  %mapped = call ptr addrspace(1) %code(ptr addrspace(1) %f, ptr addrspace(1) %head)
  %result = call ptr addrspace(1) @cons(ptr addrspace(1) %mapped, ptr addrspace(1) %rest)
  ret ptr addrspace(1) %result
}

; The types say that the head is an integer, so it is loaded as one.
define ptr addrspace(1) @sum(ptr addrspace(1) %list) gc "statepoint-example" {
entry:
  %empty = icmp eq ptr addrspace(1) %list, inttoptr (i64 1 to ptr addrspace(1))
  br i1 %empty, label %nil, label %more
nil:
  ret ptr addrspace(1) %list
more:
  %head = load i64, ptr addrspace(1) %list
  call void @rw_collect()
  %at = getelementptr i8, ptr addrspace(1) %list, i64 8
  %tail = load ptr addrspace(1), ptr addrspace(1) %at
  %rest = call ptr addrspace(1) @sum(ptr addrspace(1) %tail)
  %rest.bits = ptrtoint ptr addrspace(1) %rest to i64
  %total = add i64 %head, %rest.bits
  %tagged = add i64 %total, -1
  %result = inttoptr i64 %tagged to ptr addrspace(1)
  ret ptr addrspace(1) %result
}

define ptr addrspace(1) @compare(ptr addrspace(1) %a, ptr addrspace(1) %b) gc "statepoint-example" {
  %a.bits = ptrtoint ptr addrspace(1) %a to i64
  %a.value = ashr i64 %a.bits, 1
  %c = call ptr addrspace(1) @fib(ptr addrspace(1) %b)
  %c.bits = ptrtoint ptr addrspace(1) %c to i64
  %c.value = ashr i64 %c.bits, 1
  %difference = sub i64 %a.value, %c.value
  %twice = shl i64 %difference, 1
  %tagged = or i64 %twice, 1
  %result = inttoptr i64 %tagged to ptr addrspace(1)
  ret ptr addrspace(1) %result
}

; A function that holds only a number needs no `gc`.
define void @print_later(ptr addrspace(1) %n) {
  call void @rw_collect()
  %bits = ptrtoint ptr addrspace(1) %n to i64
  %value = ashr i64 %bits, 1
  call void @rw_print_i64(i64 %value)
  ret void
}

; Fields are copied as words, with no safepoint between the load and the store.
define ptr addrspace(1) @swap(ptr addrspace(1) %old) gc "statepoint-example" {
  %second.at = getelementptr i8, ptr addrspace(1) %old, i64 8
  %second.early = load i64, ptr addrspace(1) %second.at
  %pair = call ptr addrspace(1) @rw_alloc(i64 2, i64 0)
  %first.word = load i64, ptr addrspace(1) %old
  %second.word = load i64, ptr addrspace(1) %second.at ; swap
  %second = inttoptr i64 %second.word to ptr addrspace(1)
  store ptr addrspace(1) %second, ptr addrspace(1) %pair
  %length = load i64, ptr addrspace(1) %second
  %new.second = getelementptr i8, ptr addrspace(1) %pair, i64 8
  store i64 %first.word, ptr addrspace(1) %new.second
  ret ptr addrspace(1) %pair ; swap
}

; cell := [n], with a write barrier.
define void @assign(ptr addrspace(1) %cell, ptr addrspace(1) %n) gc "statepoint-example" {
  %cell.before = ptrtoint ptr addrspace(1) %cell to i64
  %list = call ptr addrspace(1) @cons(ptr addrspace(1) %n, ptr addrspace(1) inttoptr (i64 1 to ptr addrspace(1)))
  store ptr addrspace(1) %list, ptr addrspace(1) %cell
  %cell.bits = ptrtoint ptr addrspace(1) %cell to i64
  %card.index = lshr i64 %cell.bits, 9
  %card.wrapped = and i64 %card.index, 4095
  %card = getelementptr i8, ptr @cards, i64 %card.wrapped
  store i8 1, ptr %card
  ret void
}

define ptr addrspace(1) @suspend(ptr addrspace(1) %n) gc "statepoint-example" {
  %env = call ptr addrspace(1) @upto(ptr addrspace(1) %n)
  %first = load ptr addrspace(1), ptr addrspace(1) %env
  %env.bits = ptrtoint ptr addrspace(1) %env to i64
  %thunk = call ptr addrspace(1) @rw_alloc(i64 2, i64 0)
  store ptr @force, ptr addrspace(1) %thunk
  %env.at = getelementptr i8, ptr addrspace(1) %thunk, i64 8
  store ptr addrspace(1) %env, ptr addrspace(1) %env.at
  ret ptr addrspace(1) %thunk
}

define ptr addrspace(1) @force(ptr addrspace(1) %self) gc "statepoint-example" {
  %saved = alloca [2 x ptr addrspace(1)]
  call void @llvm.memcpy.p0.p1.i64(ptr %saved, ptr addrspace(1) %self, i64 16, i1 false)
  call void @rw_collect()
  %at = getelementptr i8, ptr %saved, i64 8
  %env = load ptr addrspace(1), ptr %at
  %total = call ptr addrspace(1) @sum(ptr addrspace(1) %env)
  ret ptr addrspace(1) %total
}

; Inline allocation, from an arena that stands in for a nursery.
define ptr addrspace(1) @box() gc "statepoint-example" {
  %next = load ptr, ptr @free
  %end = getelementptr i8, ptr %next, i64 16
  store ptr %end, ptr @free
  store i64 1024, ptr %next
  %fresh = addrspacecast ptr %next to ptr addrspace(1)
  call void @rw_collect()
  store i64 12, ptr addrspace(1) %fresh
  ret ptr addrspace(1) %fresh
}

define i32 @main() gc "statepoint-example" {
  %fib = call ptr addrspace(1) @fib(ptr addrspace(1) inttoptr (i64 31 to ptr addrspace(1)))
  call void @print_int(ptr addrspace(1) %fib)

  %ten = call ptr addrspace(1) @upto(ptr addrspace(1) inttoptr (i64 21 to ptr addrspace(1)))
  store ptr addrspace(1) %ten, ptr @toplevel
  %squares = call ptr addrspace(1) @map(ptr addrspace(1) @square.closure, ptr addrspace(1) %ten)
  %total = call ptr addrspace(1) @sum(ptr addrspace(1) %squares)
  call void @print_int(ptr addrspace(1) %total)

  %string = addrspacecast ptr @text to ptr addrspace(1)
  %named = call ptr addrspace(1) @cons(ptr addrspace(1) %string, ptr addrspace(1) %ten)
  %chars = load ptr, ptr addrspace(1) %named
  %swapped = call ptr addrspace(1) @swap(ptr addrspace(1) %named)
  call i32 @puts(ptr %chars)

  %holder = call ptr addrspace(1) @rw_alloc(i64 1, i64 0)
  %one = call ptr addrspace(1) @cons(ptr addrspace(1) inttoptr (i64 41 to ptr addrspace(1)), ptr addrspace(1) %swapped)
  store ptr addrspace(1) %one, ptr addrspace(1) %holder
  call void @rw_collect()
  %held = load ptr addrspace(1), ptr addrspace(1) %holder
  %twenty = load ptr addrspace(1), ptr addrspace(1) %held
  call void @print_later(ptr addrspace(1) %twenty)

  %order = call ptr addrspace(1) @compare(ptr addrspace(1) inttoptr (i64 9 to ptr addrspace(1)), ptr addrspace(1) inttoptr (i64 11 to ptr addrspace(1)))
  call void @print_int(ptr addrspace(1) %order)

  call void @assign(ptr addrspace(1) %one, ptr addrspace(1) inttoptr (i64 15 to ptr addrspace(1)))
  %assigned = load ptr addrspace(1), ptr addrspace(1) %one
  %seven = call ptr addrspace(1) @sum(ptr addrspace(1) %assigned)
  call void @print_int(ptr addrspace(1) %seven)

  %thunk = call ptr addrspace(1) @suspend(ptr addrspace(1) inttoptr (i64 21 to ptr addrspace(1)))
  %force = load ptr, ptr addrspace(1) %thunk
  %forced = call ptr addrspace(1) %force(ptr addrspace(1) %thunk)
  call void @print_int(ptr addrspace(1) %forced)

  %box = call ptr addrspace(1) @box()
  %twelve = load i64, ptr addrspace(1) %box
  call void @rw_print_i64(i64 %twelve)
  ret i32 0
}
