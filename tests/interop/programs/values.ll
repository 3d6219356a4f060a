; Tags in the low and the high bits, numbers, a static object and a code address, in every kind of
; root: a pair, a derived pointer, a global, a field and an exception's payload.
; options: --tag-bits=0xFFFF000000000007 --numbers=1:1
; out: 42 2 42 -1125899906842620 42 1 7 77 5 1 42 6
declare ptr addrspace(1) @rw_alloc(i64, i64)
declare void @rw_collect()
declare void @rw_print_i64(i64) "gc-leaf-function"
declare void @rw_set_value_format(i64, i64, i64) "gc-leaf-function"
declare void @rw_add_root(ptr) "gc-leaf-function"
declare void @rw_throw(ptr addrspace(1))
declare ptr addrspace(1) @rw_catch() "gc-leaf-function"
declare i32 @__gxx_personality_v0(...)
declare ptr addrspace(1) @llvm.ptrmask.p1.i64(ptr addrspace(1), i64)

@literal = internal addrspace(1) constant i64 77, align 8
@global = internal global ptr addrspace(1) null

define ptr addrspace(1) @tagged(ptr addrspace(1) %object, i64 %tag) noinline "gc-leaf-function" {
  %value = getelementptr i8, ptr addrspace(1) %object, i64 %tag
  ret ptr addrspace(1) %value
}

; Prints the number in the box, and the tag.
define void @show(ptr addrspace(1) %value) noinline "gc-leaf-function" {
  %box = call ptr addrspace(1) @llvm.ptrmask.p1.i64(ptr addrspace(1) %value, i64 u0x0000FFFFFFFFFFF8)
  %number = load i64, ptr addrspace(1) %box
  call void @rw_print_i64(i64 %number)
  %bits = ptrtoint ptr addrspace(1) %value to i64
  %tag = and i64 %bits, u0xFFFF000000000007
  call void @rw_print_i64(i64 %tag)
  ret void
}

define i64 @five() "gc-leaf-function" {
  ret i64 5
}

define void @hold(ptr addrspace(1) %low, ptr addrspace(1) %high, ptr addrspace(1) %small,
                  ptr addrspace(1) %static, i64 %back) uwtable gc "statepoint-example" {
  %inside = getelementptr i8, ptr addrspace(1) %low, i64 %back
  %record = call ptr addrspace(1) @rw_alloc(i64 4, i64 0)
  store ptr addrspace(1) %high, ptr addrspace(1) %record
  %second = getelementptr i64, ptr addrspace(1) %record, i64 1
  store ptr addrspace(1) %small, ptr addrspace(1) %second
  %third = getelementptr i64, ptr addrspace(1) %record, i64 2
  store ptr addrspace(1) %static, ptr addrspace(1) %third
  %fourth = getelementptr i64, ptr addrspace(1) %record, i64 3
  store ptr @five, ptr addrspace(1) %fourth
  call void @rw_collect()

  call void @show(ptr addrspace(1) %low)
  %field = load ptr addrspace(1), ptr addrspace(1) %record
  call void @show(ptr addrspace(1) %field)
  %number = load i64, ptr addrspace(1) %inside
  call void @rw_print_i64(i64 %number)
  %is_same = icmp eq ptr addrspace(1) %field, %high
  %same = zext i1 %is_same to i64
  call void @rw_print_i64(i64 %same)
  %bits = ptrtoint ptr addrspace(1) %small to i64
  call void @rw_print_i64(i64 %bits)
  %constant = load i64, ptr addrspace(1) %static
  call void @rw_print_i64(i64 %constant)
  %code = load ptr, ptr addrspace(1) %fourth
  %result = call i64 %code() "gc-leaf-function"
  call void @rw_print_i64(i64 %result)
  ret void
}

define i32 @main() uwtable gc "statepoint-example" personality ptr @__gxx_personality_v0 {
entry:
  call void @rw_set_value_format(i64 u0xFFFF000000000007, i64 1, i64 1)
  call void @rw_add_root(ptr @global)
  %box = call ptr addrspace(1) @rw_alloc(i64 0, i64 8)
  store i64 42, ptr addrspace(1) %box
  %low = call ptr addrspace(1) @tagged(ptr addrspace(1) %box, i64 2)
  %high = call ptr addrspace(1) @tagged(ptr addrspace(1) %box, i64 u0xFFFC000000000004)
  %kept = call ptr addrspace(1) @tagged(ptr addrspace(1) %box, i64 6)
  store ptr addrspace(1) %kept, ptr @global
  call void @hold(ptr addrspace(1) %low, ptr addrspace(1) %high,
                  ptr addrspace(1) inttoptr (i64 7 to ptr addrspace(1)), ptr addrspace(1) @literal,
                  i64 -2)
  %payload = load ptr addrspace(1), ptr @global
  invoke void @rw_throw(ptr addrspace(1) %payload) to label %never unwind label %pad
never:
  unreachable
pad:
  %exception = landingpad token catch ptr null
  call void @rw_collect()
  %caught = call ptr addrspace(1) @rw_catch()
  %now = load ptr addrspace(1), ptr @global
  %is_same = icmp eq ptr addrspace(1) %caught, %now
  %same = zext i1 %is_same to i64
  call void @rw_print_i64(i64 %same)
  call void @show(ptr addrspace(1) %caught)
  ret i32 0
}
