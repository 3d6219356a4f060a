; Globals whose types show references are roots, with no call of `rw_add_root`.
; llc-22: it lists no globals
declare void @rw_print_i64(i64) "gc-leaf-function"
declare ptr addrspace(1) @rw_alloc(i64, i64)
declare void @rw_collect()
declare void @rw_add_root(ptr) "gc-leaf-function"

%entry = type { i64, ptr addrspace(1), i32, ptr addrspace(1) }

@single = global ptr addrspace(1) null
@registered_too = internal global ptr addrspace(1) null
@shared = common global ptr addrspace(1) null
@table = internal global [5 x [3 x %entry]] zeroinitializer
@rows = global [4 x { [9 x ptr addrspace(1)], i64 }] zeroinitializer
@packed = global <{ i8, <2 x ptr addrspace(1)> }> zeroinitializer
@unused = external global ptr addrspace(1)
@slots = constant [7 x ptr] [
  ptr @single, ptr @registered_too, ptr @shared,
  ptr getelementptr ([5 x [3 x %entry]], ptr @table, i64 0, i64 0, i64 1, i32 1),
  ptr getelementptr ([5 x [3 x %entry]], ptr @table, i64 0, i64 4, i64 2, i32 3),
  ptr getelementptr (i8, ptr @rows, i64 304), ptr getelementptr (i8, ptr @packed, i64 9)]

define i32 @main() gc "statepoint-example" {
entry:
  call void @rw_add_root(ptr @registered_too)
  br label %fill
fill:
  %i = phi i64 [ 0, %entry ], [ %i.next, %fill ]
  %box = call ptr addrspace(1) @rw_alloc(i64 0, i64 8)
  store i64 %i, ptr addrspace(1) %box
  %i.entry = getelementptr ptr, ptr @slots, i64 %i
  %i.slot = load ptr, ptr %i.entry
  store ptr addrspace(1) %box, ptr %i.slot, align 1
  %i.next = add i64 %i, 1
  %i.more = icmp ult i64 %i.next, 7
  br i1 %i.more, label %fill, label %read
read:
  %j = phi i64 [ 0, %fill ], [ %j.next, %read ]
  call void @rw_collect()
  %j.entry = getelementptr ptr, ptr @slots, i64 %j
  %j.slot = load ptr, ptr %j.entry
  %held = load ptr addrspace(1), ptr %j.slot, align 1
  %value = load i64, ptr addrspace(1) %held
  call void @rw_print_i64(i64 %value)
  %j.next = add i64 %j, 1
  %j.more = icmp ult i64 %j.next, 7
  br i1 %j.more, label %read, label %done
done:
  ret i32 0
}
