; Records that are no statepoint's, among statepoints. A stackmap may share its offset with the call
; before it, and may begin with three constants, and the collector must still find the right record.
declare void @rw_print_i64(i64) "gc-leaf-function"
declare void @rw_print_f64(double) "gc-leaf-function"
declare ptr addrspace(1) @rw_alloc(i64, i64)
declare void @rw_collect()

define i32 @main(i32 %argc) uwtable gc "statepoint-example" {
  %slot = alloca i64
  %box = call ptr addrspace(1) @rw_alloc(i64 0, i64 8)
  store i64 5, ptr addrspace(1) %box
  %number = sext i32 %argc to i64
  %real = sitofp i32 %argc to double
  call void @rw_collect()
  call void (i64, i32, ...) @llvm.experimental.stackmap(i64 1, i32 0, i64 0, i64 0, i64 0)
  call void (i64, i32, ...) @llvm.experimental.stackmap(i64 2, i32 8, ptr addrspace(1) %box, i64 %number, double %real, ptr %slot)
  call void (i64, i32, ptr, i32, ...) @llvm.experimental.patchpoint.void(i64 3, i32 5, ptr null, i32 1, i64 %number, ptr addrspace(1) %box)
  call void @rw_collect()
  %value = load i64, ptr addrspace(1) %box
  call void @rw_print_i64(i64 %value)
  call void @rw_print_i64(i64 %number)
  call void @rw_print_f64(double %real)
  ret i32 0
}
