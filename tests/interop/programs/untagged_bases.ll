; Each function keeps a reference whose base reads as a number, with no tagged pointer beside it.
; options: --tag-bits=7 --numbers=3:0
; out: 1 2 2 3 4 8 5
declare ptr addrspace(1) @rw_alloc(i64, i64)
declare void @rw_collect()
declare void @rw_print_i64(i64) "gc-leaf-function"
declare i32 @__gxx_personality_v0(...)

define void @itself() uwtable gc "statepoint-example" {
  %box = call ptr addrspace(1) @rw_alloc(i64 0, i64 8)
  store i64 1, ptr addrspace(1) %box
  call void @rw_collect()
  %value = load i64, ptr addrspace(1) %box
  call void @rw_print_i64(i64 %value)
  ret void
}

define ptr addrspace(1) @allocate() noinline uwtable gc "statepoint-example" {
  %box = call ptr addrspace(1) @rw_alloc(i64 0, i64 16)
  ret ptr addrspace(1) %box
}

define void @parameter(ptr addrspace(1) %box) noinline uwtable gc "statepoint-example" {
  call void @rw_collect()
  %value = load i64, ptr addrspace(1) %box
  call void @rw_print_i64(i64 %value)
  ret void
}

define void @tag_on_and_off() uwtable gc "statepoint-example" {
  %box = call ptr addrspace(1) @allocate()
  %tagged = getelementptr i8, ptr addrspace(1) %box, i64 1
  %field = getelementptr i8, ptr addrspace(1) %tagged, i64 -1
  store i64 2, ptr addrspace(1) %field
  call void @parameter(ptr addrspace(1) %field)
  %value = load i64, ptr addrspace(1) %field
  call void @rw_print_i64(i64 %value)
  ret void
}

define void @bytes() uwtable gc "statepoint-example" personality ptr @__gxx_personality_v0 {
  %string = call ptr addrspace(1) @allocate()
  %byte = getelementptr i8, ptr addrspace(1) %string, i64 11
  store i8 3, ptr addrspace(1) %byte
  %box = invoke ptr addrspace(1) @rw_alloc(i64 0, i64 8) to label %made unwind label %pad
made:
  store i64 4, ptr addrspace(1) %box
  call void @rw_collect()
  %small = load i8, ptr addrspace(1) %byte
  %first = zext i8 %small to i64
  call void @rw_print_i64(i64 %first)
  %second = load i64, ptr addrspace(1) %box
  call void @rw_print_i64(i64 %second)
  ret void
pad:
  %thrown = landingpad token cleanup
  ret void
}

define void @either(i1 %is_new, ptr addrspace(1) %number) noinline uwtable gc "statepoint-example" {
  %box = call ptr addrspace(1) @rw_alloc(i64 0, i64 16)
  %slot = getelementptr i8, ptr addrspace(1) %box, i64 8
  store i64 5, ptr addrspace(1) %slot
  %tagged = getelementptr i8, ptr addrspace(1) %box, i64 1
  %chosen = select i1 %is_new, ptr addrspace(1) %tagged, ptr addrspace(1) %number
  %field = getelementptr i8, ptr addrspace(1) %chosen, i64 7
  call void @rw_collect()
  br i1 %is_new, label %object, label %small
object:
  %value = load i64, ptr addrspace(1) %field
  call void @rw_print_i64(i64 %value)
  ret void
small:
  %bits = ptrtoint ptr addrspace(1) %field to i64
  %same = sub i64 %bits, 7
  call void @rw_print_i64(i64 %same)
  ret void
}

define i32 @main() uwtable gc "statepoint-example" {
  call void @itself()
  call void @tag_on_and_off()
  call void @bytes()
  call void @either(i1 false, ptr addrspace(1) inttoptr (i64 8 to ptr addrspace(1)))
  call void @either(i1 true, ptr addrspace(1) null)
  ret i32 0
}
