; Variadic functions: arguments in both banks of registers and on the stack, after named ones that
; take few or all of the registers; `va_copy`; and a `va_list` that the C library reads.
; Calls that pass doubles are leaves, because llc doesn't count SSE arguments in rax at a statepoint.
; opt-22: crashes on a `va_arg` of a reference.
%va_list = type { i32, i32, ptr, ptr }

declare void @rw_print_i64(i64) "gc-leaf-function"
declare void @rw_print_f64(double) "gc-leaf-function"
declare ptr addrspace(1) @rw_alloc(i64, i64)
declare i32 @vprintf(ptr, ptr) "gc-leaf-function"

@format = private constant [34 x i8] c"%d %.1f %s %ld %ld %ld %ld %.2f\0A\00\00"
@word = private constant [5 x i8] c"word\00"

define void @report(ptr %format, ...) uwtable "gc-leaf-function" {
  %list = alloca %va_list
  call void @llvm.va_start.p0(ptr %list)
  call i32 @vprintf(ptr %format, ptr %list)
  call void @llvm.va_end.p0(ptr %list)
  ret void
}

; Reads `count` pairs of an integer and a double, each as the next digit.
define void @show_pairs(i32 %count, ptr %list) uwtable "gc-leaf-function" {
entry:
  br label %loop
loop:
  %left = phi i32 [ %count, %entry ], [ %fewer, %loop ]
  %integers = phi i64 [ 0, %entry ], [ %more_integers, %loop ]
  %doubles = phi double [ 0.0, %entry ], [ %more_doubles, %loop ]
  %integer = va_arg ptr %list, i32
  %double = va_arg ptr %list, double
  %wide = sext i32 %integer to i64
  %shifted = mul i64 %integers, 10
  %more_integers = add i64 %shifted, %wide
  %doubled = fmul double %doubles, 2.0
  %more_doubles = fadd double %doubled, %double
  %fewer = sub i32 %left, 1
  %is_done = icmp eq i32 %fewer, 0
  br i1 %is_done, label %done, label %loop
done:
  call void @rw_print_i64(i64 %more_integers)
  call void @rw_print_f64(double %more_doubles)
  ret void
}

define void @twice(double %unused, i32 %count, ...) uwtable "gc-leaf-function" {
  %list = alloca %va_list
  %copy = alloca %va_list
  call void @llvm.va_start.p0(ptr %list)
  call void @llvm.va_copy.p0(ptr %copy, ptr %list)
  call void @show_pairs(i32 %count, ptr %list)
  call void @show_pairs(i32 %count, ptr %copy)
  call void @llvm.va_end.p0(ptr %copy)
  call void @llvm.va_end.p0(ptr %list)
  ret void
}

; The reference is named, so it survives the allocation, as the numbers do in the save area.
define void @read_late(ptr addrspace(1) %box, ...) uwtable gc "statepoint-example" {
  %list = alloca %va_list
  call ptr addrspace(1) @rw_alloc(i64 0, i64 8)
  call void @llvm.va_start.p0(ptr %list)
  %more = va_arg ptr %list, i64
  call void @llvm.va_end.p0(ptr %list)
  %value = load i64, ptr addrspace(1) %box
  %sum = add i64 %value, %more
  call void @rw_print_i64(i64 %sum)
  ret void
}

define void @crowded(i64 %a, i64 %b, i64 %c, i64 %d, i64 %e, i64 %f, i64 %g, ...) uwtable "gc-leaf-function" {
  %list = alloca %va_list
  call void @llvm.va_start.p0(ptr %list)
  call void @show_pairs(i32 2, ptr %list)
  call void @llvm.va_end.p0(ptr %list)
  call void @rw_print_i64(i64 %g)
  ret void
}

; A reference may come through `...` if it is read before anything can collect.
define void @read_first(i32 %unused, ...) uwtable gc "statepoint-example" {
  %list = alloca %va_list
  call void @llvm.va_start.p0(ptr %list)
  %box = va_arg ptr %list, ptr addrspace(1)
  call void @llvm.va_end.p0(ptr %list)
  call ptr addrspace(1) @rw_alloc(i64 0, i64 8)
  %value = load i64, ptr addrspace(1) %box
  call void @rw_print_i64(i64 %value)
  ret void
}

define i32 @main() uwtable gc "statepoint-example" {
  %box = call ptr addrspace(1) @rw_alloc(i64 0, i64 8)
  store i64 42, ptr addrspace(1) %box
  call void (ptr, ...) @report(ptr @format, i32 1, double 2.5, ptr @word, i64 4, i64 5, i64 6, i64 7, double 8.25)
  call void (double, i32, ...) @twice(double 0.0, i32 9,
      i32 1, double 1.0, i32 2, double 2.0, i32 3, double 3.0, i32 4, double 4.0, i32 5, double 5.0,
      i32 6, double 6.0, i32 7, double 7.0, i32 8, double 8.0, i32 9, double 9.5)
  call void (ptr addrspace(1), ...) @read_late(ptr addrspace(1) %box, i64 100)
  call void (i64, i64, i64, i64, i64, i64, i64, ...) @crowded(i64 0, i64 0, i64 0, i64 0, i64 0,
      i64 0, i64 77, i32 3, double 1.0, i32 4, double 0.5)
  call void (i32, ...) @read_first(i32 0, ptr addrspace(1) %box)
  ret i32 0
}
