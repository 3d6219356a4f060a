; The text of declarations, and of the calls that C seldom makes.
target triple = "nvptx64-nvidia-cuda"

@last = global ptr getelementptr (i8, ptr @.table, i64 -4)
@.table = private constant [3 x i16] [i16 1, i16 512, i16 0]
@tight = weak global <{i8, ptr addrspace(1)}> <{i8 1, ptr addrspace(1) @device}>
@device = external addrspace(1) global i32
@function = addrspace(4) constant ptr @WARP_SZ
@dynamic = external addrspace(3) global [0 x float]
@nothing = global {} zeroinitializer
@unused = external global i8

declare i32 @printf(ptr, ...)
declare void @two(i32, i32)
declare void @param0(i1)

define internal {} @WARP_SZ({} %empty, ptr byval({}) %copy) {
  ret {} %empty
}

define ptx_kernel void @kernel(i1 %flag, ptr addrspace(1) %place) {
  call void @two(i64 1)
  call void @param0(i1 %flag)
  %value = load volatile float, ptr addrspace(3) @dynamic
  store float %value, ptr addrspace(1) %place, align 2
  call void @llvm.memset.p1.i64(ptr addrspace(1) align 2 %place, i8 1, i64 3, i1 true)
  ret void
}
