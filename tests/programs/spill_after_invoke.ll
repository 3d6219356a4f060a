; Unpacking an invoke's result takes every register, so %kept is spilled after the call. That store
; is not on the way to the landing pad, and %kept is needed on both paths.
target triple = "x86_64-pc-linux-gnu"

declare ptr addrspace(1) @rw_alloc(i64, i64)
declare void @rw_print_i64(i64) "gc-leaf-function"
declare void @rw_throw(ptr addrspace(1)) noreturn
declare i32 @__gxx_personality_v0(...)
declare i16 @llvm.vector.reduce.add.v16i16(<16 x i16>)

define <16 x i16> @lanes(i1 %fail) gc "statepoint-example" {
  br i1 %fail, label %throw, label %return

throw:
  %payload = call ptr addrspace(1) @rw_alloc(i64 0, i64 8)
  call void @rw_throw(ptr addrspace(1) %payload)
  unreachable

return:
  ret <16 x i16> splat (i16 3)
}

define void @attempt(i1 %fail, i64 %kept) gc "statepoint-example" personality ptr @__gxx_personality_v0 {
entry:
  %lanes = invoke <16 x i16> @lanes(i1 %fail) to label %normal unwind label %thrown

normal:
  %sum = call i16 @llvm.vector.reduce.add.v16i16(<16 x i16> %lanes)
  %wide = zext i16 %sum to i64
  call void @rw_print_i64(i64 %wide)
  br label %join

thrown:
  %pad = landingpad token catch ptr null
  br label %join

join:
  call void @rw_print_i64(i64 %kept)
  ret void
}

define i32 @main() gc "statepoint-example" {
  call void @attempt(i1 false, i64 111)
  call void @attempt(i1 true, i64 222)
  ret i32 0
}
