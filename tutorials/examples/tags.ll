; Builds the list (3 7) and prints its sum, with values as a Scheme compiler would have them. The low
; three bits are a tag: 0 for the integer n, which is 8n; 1 for a pair; and 7 for the empty list.
;
;   rootwalk run tags.ll --tag-bits=7 --gc-stress --gc-log
;
; options: --tag-bits=7
; explore with: --run --tag-bits=7

declare ptr addrspace(1) @rw_alloc(i64, i64)  ; Takes references and raw bytes. May collect.
declare void @rw_print_i64(i64)

define ptr addrspace(1) @cons(i64 %n, ptr addrspace(1) %rest) gc "statepoint-example" {
entry:
  %pair = call ptr addrspace(1) @rw_alloc(i64 2, i64 0)
  %bits = shl i64 %n, 3
  %number = inttoptr i64 %bits to ptr addrspace(1)
  store ptr addrspace(1) %number, ptr addrspace(1) %pair
  %second = getelementptr i8, ptr addrspace(1) %pair, i64 8
  store ptr addrspace(1) %rest, ptr addrspace(1) %second
  %tagged = getelementptr i8, ptr addrspace(1) %pair, i64 1
  ret ptr addrspace(1) %tagged
}

define i64 @first(ptr addrspace(1) %list) gc "statepoint-example" {
entry:
  %pair = getelementptr i8, ptr addrspace(1) %list, i64 -1
  %bits = load i64, ptr addrspace(1) %pair
  %n = ashr i64 %bits, 3
  ret i64 %n
}

define i32 @main() gc "statepoint-example" {
entry:
  %empty = inttoptr i64 7 to ptr addrspace(1)
  %last = call ptr addrspace(1) @cons(i64 7, ptr addrspace(1) %empty)
  %list = call ptr addrspace(1) @cons(i64 3, ptr addrspace(1) %last)
  %second = getelementptr i8, ptr addrspace(1) %list, i64 7
  %rest = load ptr addrspace(1), ptr addrspace(1) %second
  %a = call i64 @first(ptr addrspace(1) %list)
  %b = call i64 @first(ptr addrspace(1) %rest)
  %sum = add i64 %a, %b
  call void @rw_print_i64(i64 %sum)
  ret i32 0
}
