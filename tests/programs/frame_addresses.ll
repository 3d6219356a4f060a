; `frameaddress` and `returnaddress` agree with the chain of frame pointers, in a plain frame, in one
; that grows and is realigned, and one frame up.
declare void @rw_print_i64(i64) "gc-leaf-function"

define void @show_equal(ptr %a, ptr %b) noinline {
  %same = icmp eq ptr %a, %b
  %wide = zext i1 %same to i64
  call void @rw_print_i64(i64 %wide)
  ret void
}

define void @inner(ptr %outer_frame, ptr %outer_return, i64 %size) noinline uwtable {
  %room = alloca i8, i64 %size
  %aligned = alloca i8, align 64
  store volatile i8 0, ptr %room
  store volatile i8 0, ptr %aligned
  %frame = call ptr @llvm.frameaddress.p0(i32 0)
  %saved = load ptr, ptr %frame
  call void @show_equal(ptr %saved, ptr %outer_frame)
  %above = getelementptr i8, ptr %frame, i64 8
  %place = call ptr @llvm.addressofreturnaddress.p0()
  call void @show_equal(ptr %above, ptr %place)
  %pushed = load ptr, ptr %above
  %return = call ptr @llvm.returnaddress(i32 0)
  call void @show_equal(ptr %pushed, ptr %return)
  %frame.1 = call ptr @llvm.frameaddress.p0(i32 1)
  call void @show_equal(ptr %frame.1, ptr %outer_frame)
  %return.1 = call ptr @llvm.returnaddress(i32 1)
  call void @show_equal(ptr %return.1, ptr %outer_return)
  ret void
}

define ptr @leaf() noinline {
  %frame = call ptr @llvm.frameaddress.p0(i32 0)
  %saved = load ptr, ptr %frame
  ret ptr %saved
}

define i32 @main() uwtable {
  %frame = call ptr @llvm.frameaddress.p0(i32 0)
  %return = call ptr @llvm.returnaddress(i32 0)
  call void @inner(ptr %frame, ptr %return, i64 100)
  %saved = call ptr @leaf()
  call void @show_equal(ptr %saved, ptr %frame)
  ret i32 0
}
