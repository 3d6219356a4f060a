; @fast bets that a sum fits 32 bits. When it doesn't, @slow takes over its frame.

declare ptr addrspace(1) @rw_alloc(i64, i64)
declare void @rw_print_i64(i64) "gc-leaf-function"
declare i64 @llvm.experimental.deoptimize.i64(...)

define i64 @fast(ptr addrspace(1) %box, i32 %amount) gc "statepoint-example" {
entry:
  %old = load i32, ptr addrspace(1) %box
  %sum = add i32 %old, %amount
  %wrapped = icmp ult i32 %sum, %old
  br i1 %wrapped, label %bail, label %fits

fits:
  %wide = zext i32 %sum to i64
  ret i64 %wide

bail:
  %resumed = call i64 (...) @llvm.experimental.deoptimize.i64(ptr @slow)
      [ "deopt"(ptr addrspace(1) %box, i32 %amount) ]
  ret i64 %resumed
}

define i64 @slow(ptr addrspace(1) %box, i32 %amount) gc "statepoint-example" {
entry:
  %old = load i64, ptr addrspace(1) %box
  %wide = zext i32 %amount to i64
  %sum = add i64 %old, %wide
  ret i64 %sum
}

define i32 @main() gc "statepoint-example" {
entry:
  %box = call ptr addrspace(1) @rw_alloc(i64 0, i64 8)
  store i64 4294967295, ptr addrspace(1) %box
  %sum = call i64 @fast(ptr addrspace(1) %box, i32 5)
  call void @rw_print_i64(i64 %sum)
  ret i32 0
}
