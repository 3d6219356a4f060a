; @main holds a box while @small jumps to @large, which has stack arguments and collects. It should
; print 42.

declare ptr addrspace(1) @rw_alloc(i64, i64)
declare void @rw_collect()
declare void @rw_print_i64(i64) "gc-leaf-function"

define tailcc void @large([12 x i64] %arguments) {
entry:
  call void @rw_collect()
  ret void
}

define tailcc void @small() {
entry:
  tail call tailcc void @large([12 x i64] zeroinitializer)
  ret void
}

define i32 @main() gc "statepoint-example" {
entry:
  %box = call ptr addrspace(1) @rw_alloc(i64 0, i64 8)
  store i64 42, ptr addrspace(1) %box
  call tailcc void @small()
  %value = load i64, ptr addrspace(1) %box
  call void @rw_print_i64(i64 %value)
  ret i32 0
}
