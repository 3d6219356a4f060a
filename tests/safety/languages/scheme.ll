; In the manner of a Scheme compiler that doesn't optimize. The low three bits are a tag: 0 for a
; fixnum, which is 8n, 1 for a pair, 3 for a vector, 6 for a character and 7 for the empty list. Tags
; go on and off by getelementptr, by ptrmask and by integer arithmetic. ml.ll explains the `bug` lines.
; options: --tag-bits=7
; prints: 55 3 30 1 9 4
; bug: hidden-reference | store ptr addrspace(1) %d, ptr addrspace(1) %cdr | store i64 %d.bits, ptr addrspace(1) %cdr
; bug: hidden-reference | %vector.bits = ptrtoint ptr addrspace(1) %raw to i64 | %vector.bits = add i64 %raw.early, 0
; missed: hidden-reference | %start = sub i64 %v.bits, 3 | %start = sub i64 %v.early, 3
; bug: interior-pointer | %tagged = getelementptr i8, ptr addrspace(1) %cell, i64 1 | %tagged = getelementptr i8, ptr addrspace(1) %cell, i64 9
; bug: interior-pointer | %vector.word = add i64 %vector.bits, 3 | %vector.word = add i64 %vector.bits, 11
; bug: missing-gc | %n) gc "statepoint-example" { ; iota | %n) {
; bug: false-leaf | call void @rw_collect() ; sum | call void @rw_collect() "gc-leaf-function"
; bug: unrelocated | %pair.at = getelementptr i8, ptr addrspace(1) %pair.moved, i64 -1 | %pair.at = getelementptr i8, ptr addrspace(1) %pair, i64 -1
; bug: hidden-reference | ret ptr addrspace(1) %x ; settle | ret ptr addrspace(1) %back

declare ptr addrspace(1) @rw_alloc(i64, i64)
declare void @rw_collect()
declare void @rw_print_i64(i64)
declare ptr addrspace(1) @llvm.ptrmask.p1.i64(ptr addrspace(1), i64)

@seen = internal global [256 x i8] zeroinitializer

define void @display(ptr addrspace(1) %x) gc "statepoint-example" {
  %bits = ptrtoint ptr addrspace(1) %x to i64
  %n = ashr i64 %bits, 3
  call void @rw_print_i64(i64 %n)
  ret void
}

define ptr addrspace(1) @cons(ptr addrspace(1) %a, ptr addrspace(1) %d) gc "statepoint-example" {
  %d.bits = ptrtoint ptr addrspace(1) %d to i64
  %cell = call ptr addrspace(1) @rw_alloc(i64 2, i64 0)
  store ptr addrspace(1) %a, ptr addrspace(1) %cell
  %cdr = getelementptr i8, ptr addrspace(1) %cell, i64 8
  store ptr addrspace(1) %d, ptr addrspace(1) %cdr
  %tagged = getelementptr i8, ptr addrspace(1) %cell, i64 1
  ret ptr addrspace(1) %tagged
}

define ptr addrspace(1) @iota(ptr addrspace(1) %n) gc "statepoint-example" { ; iota
entry:
  %i = alloca ptr addrspace(1)
  %list = alloca ptr addrspace(1)
  store ptr addrspace(1) %n, ptr %i
  store ptr addrspace(1) inttoptr (i64 7 to ptr addrspace(1)), ptr %list
  br label %test
test:
  %0 = load ptr addrspace(1), ptr %i
  %1 = ptrtoint ptr addrspace(1) %0 to i64
  %2 = icmp sgt i64 %1, 0
  br i1 %2, label %body, label %done
body:
  %3 = load ptr addrspace(1), ptr %list
  %4 = call ptr addrspace(1) @cons(ptr addrspace(1) %0, ptr addrspace(1) %3)
  store ptr addrspace(1) %4, ptr %list
  call void @rw_collect()
  %5 = sub i64 %1, 8
  %6 = inttoptr i64 %5 to ptr addrspace(1)
  store ptr addrspace(1) %6, ptr %i
  br label %test
done:
  %7 = load ptr addrspace(1), ptr %list
  ret ptr addrspace(1) %7
}

define ptr addrspace(1) @sum(ptr addrspace(1) %list) gc "statepoint-example" {
entry:
  %bits = ptrtoint ptr addrspace(1) %list to i64
  %tag = and i64 %bits, 7
  %is_pair = icmp eq i64 %tag, 1
  br i1 %is_pair, label %pair, label %empty
empty:
  ret ptr addrspace(1) null
pair:
  %cell = call ptr addrspace(1) @llvm.ptrmask.p1.i64(ptr addrspace(1) %list, i64 -8)
  %car = load ptr addrspace(1), ptr addrspace(1) %cell
  %car.bits = ptrtoint ptr addrspace(1) %car to i64
  %car.tag = and i64 %car.bits, 7
  %is_fixnum = icmp eq i64 %car.tag, 0
  br i1 %is_fixnum, label %add, label %empty
add:
  call void @rw_collect() ; sum
  %cdr.at = getelementptr i8, ptr addrspace(1) %list, i64 7
  %cdr = load ptr addrspace(1), ptr addrspace(1) %cdr.at
  %rest = call ptr addrspace(1) @sum(ptr addrspace(1) %cdr)
  %rest.bits = ptrtoint ptr addrspace(1) %rest to i64
  %total = add i64 %car.bits, %rest.bits
  %result = inttoptr i64 %total to ptr addrspace(1)
  ret ptr addrspace(1) %result
}

define ptr addrspace(1) @make_vector() gc "statepoint-example" {
  %raw = call ptr addrspace(1) @rw_alloc(i64 4, i64 0)
  %raw.early = ptrtoint ptr addrspace(1) %raw to i64
  %list = call ptr addrspace(1) @iota(ptr addrspace(1) inttoptr (i64 16 to ptr addrspace(1)))
  %vector.bits = ptrtoint ptr addrspace(1) %raw to i64
  %vector.word = add i64 %vector.bits, 3
  %vector = inttoptr i64 %vector.word to ptr addrspace(1)
  %second = getelementptr i8, ptr addrspace(1) %vector, i64 5
  store ptr addrspace(1) %list, ptr addrspace(1) %second
  ret ptr addrspace(1) %vector
}

; A fixnum is also an offset in bytes. It crosses the collection as an integer.
define ptr addrspace(1) @vector_ref(ptr addrspace(1) %v, ptr addrspace(1) %index) gc "statepoint-example" {
  %v.early = ptrtoint ptr addrspace(1) %v to i64
  %offset = ptrtoint ptr addrspace(1) %index to i64
  call void @rw_collect()
  %v.bits = ptrtoint ptr addrspace(1) %v to i64
  %start = sub i64 %v.bits, 3
  %address = add i64 %start, %offset
  %at = inttoptr i64 %address to ptr addrspace(1)
  %element = load ptr addrspace(1), ptr addrspace(1) %at
  ret ptr addrspace(1) %element
}

define ptr addrspace(1) @minus(ptr addrspace(1) %a, ptr addrspace(1) %list) gc "statepoint-example" {
  %a.bits = ptrtoint ptr addrspace(1) %a to i64
  %b = call ptr addrspace(1) @sum(ptr addrspace(1) %list)
  %b.bits = ptrtoint ptr addrspace(1) %b to i64
  %difference = sub i64 %a.bits, %b.bits
  %result = inttoptr i64 %difference to ptr addrspace(1)
  ret ptr addrspace(1) %result
}

; A character's code indexes a table, much as a card's number does.
define i64 @note_character(ptr addrspace(1) %c) gc "statepoint-example" {
  %bits = ptrtoint ptr addrspace(1) %c to i64
  %code = lshr i64 %bits, 8
  call void @rw_collect()
  %at = getelementptr i8, ptr @seen, i64 %code
  store i8 1, ptr %at
  ret i64 1
}

; By hand: the pair is relocated with its tag on, and the fixnum not at all.
define ptr addrspace(1) @car_plus(ptr addrspace(1) %pair, i64 %n) gc "statepoint-example" {
  %word = shl i64 %n, 3
  %fixnum = inttoptr i64 %word to ptr addrspace(1)
  %token = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 0, i32 0, ptr elementtype(void ()) @rw_collect, i32 0, i32 0, i32 0, i32 0) ["gc-live"(ptr addrspace(1) %pair)]
  %pair.moved = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %token, i32 0, i32 0)
  %pair.at = getelementptr i8, ptr addrspace(1) %pair.moved, i64 -1
  %car = load i64, ptr addrspace(1) %pair.at
  %bits = ptrtoint ptr addrspace(1) %fixnum to i64
  %total = add i64 %car, %bits
  %result = inttoptr i64 %total to ptr addrspace(1)
  ret ptr addrspace(1) %result
}

; Gives back any value, after a collection.
define ptr addrspace(1) @settle(ptr addrspace(1) %x) gc "statepoint-example" {
  %bits = ptrtoint ptr addrspace(1) %x to i64
  call void @rw_collect()
  %back = inttoptr i64 %bits to ptr addrspace(1)
  %tag = and i64 %bits, 7
  ret ptr addrspace(1) %x ; settle
}

define i32 @main() gc "statepoint-example" {
  %list = call ptr addrspace(1) @iota(ptr addrspace(1) inttoptr (i64 80 to ptr addrspace(1)))
  %total = call ptr addrspace(1) @sum(ptr addrspace(1) %list)
  call void @display(ptr addrspace(1) %total)
  %vector = call ptr addrspace(1) @make_vector()
  %short = call ptr addrspace(1) @vector_ref(ptr addrspace(1) %vector, ptr addrspace(1) inttoptr (i64 8 to ptr addrspace(1)))
  %three = call ptr addrspace(1) @sum(ptr addrspace(1) %short)
  call void @display(ptr addrspace(1) %three)
  %thirty = call ptr addrspace(1) @minus(ptr addrspace(1) inttoptr (i64 680 to ptr addrspace(1)), ptr addrspace(1) %list)
  call void @display(ptr addrspace(1) %thirty)
  %noted = call i64 @note_character(ptr addrspace(1) inttoptr (i64 16646 to ptr addrspace(1)))
  call void @rw_print_i64(i64 %noted)
  %settled = call ptr addrspace(1) @settle(ptr addrspace(1) %list)
  %nine = call ptr addrspace(1) @car_plus(ptr addrspace(1) %settled, i64 8)
  call void @display(ptr addrspace(1) %nine)
  %four = call ptr addrspace(1) @settle(ptr addrspace(1) inttoptr (i64 32 to ptr addrspace(1)))
  call void @display(ptr addrspace(1) %four)
  ret i32 0
}
