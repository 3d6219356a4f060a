; An interpreter that dispatches by `indirectbr`, with a reference live across every jump and phis
; at the targets. Its table of addresses is global, and one opcode is a distance from another block.
declare void @rw_print_i64(i64) "gc-leaf-function"
declare ptr addrspace(1) @rw_alloc(i64, i64)

@handlers = internal constant [3 x ptr] [
  ptr blockaddress(@run, %push), ptr blockaddress(@run, %double), ptr blockaddress(@run, %far)]
@to_stop = internal constant i32 trunc (i64 sub (i64 ptrtoint (ptr blockaddress(@run, %stop) to i64),
                                                 i64 ptrtoint (ptr blockaddress(@run, %push) to i64)) to i32)
@code = internal constant [6 x i8] c"\00\01\00\01\01\02"

define i64 @run() uwtable gc "statepoint-example" {
entry:
  %first = call ptr addrspace(1) @rw_alloc(i64 0, i64 8)
  indirectbr ptr blockaddress(@run, %next), [label %next]
next:
  %at = phi i64 [ 0, %entry ], [ %after, %push ], [ %after, %double ]
  %top = phi ptr addrspace(1) [ %first, %entry ], [ %new, %push ], [ %same, %double ]
  %after = add i64 %at, 1
  %place = getelementptr i8, ptr @code, i64 %at
  %opcode = load i8, ptr %place
  %entry.place = getelementptr ptr, ptr @handlers, i8 %opcode
  %handler = load ptr, ptr %entry.place
  indirectbr ptr %handler, [label %push, label %double, label %far, label %double, label %push]
push:
  %new = call ptr addrspace(1) @rw_alloc(i64 0, i64 8)
  %old = load i64, ptr addrspace(1) %top
  %more = add i64 %old, 3
  store i64 %more, ptr addrspace(1) %new
  br label %next
double:
  %same = phi ptr addrspace(1) [ %top, %next ], [ %top, %next ]
  %half = load i64, ptr addrspace(1) %same
  %whole = shl i64 %half, 1
  store i64 %whole, ptr addrspace(1) %same
  br label %next
far:
  %distance = load i32, ptr @to_stop
  %target = getelementptr i8, ptr blockaddress(@run, %push), i32 %distance
  %is_null = icmp eq ptr %target, null
  call ptr addrspace(1) @rw_alloc(i64 0, i64 8)
  indirectbr ptr %target, [label %never, label %stop]
never:
  indirectbr ptr null, []
stop:
  %value = load i64, ptr addrspace(1) %top
  %result = select i1 %is_null, i64 -1, i64 %value
  ret i64 %result
}

define i32 @main() uwtable gc "statepoint-example" {
  %result = call i64 @run()
  call void @rw_print_i64(i64 %result)
  ret i32 0
}
