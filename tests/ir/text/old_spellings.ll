; Typed pointers, and statepoints whose values are trailing arguments.
target datalayout = "e-m:e-i8:8:32-i64:64-n32:64-S128"
target triple = "aarch64-linux-gnu"

%list = type { %list addrspace(1)*, void (%visitor)* }
%visitor = type { %list, [2 x %visitor]* }

declare i64 @use(%list addrspace(1)*, %visitor* byval)
declare void @llvm.memset.p1i8.i64(i8 addrspace(1)* nocapture, i8, i64, i1 immarg)

define i64 @f(%list addrspace(1)* %p, i8 addrspace(1)* %q, %visitor* %v, ptr %code) gc "statepoint-example" {
  %t = call token (i64, i32, i64 (%list addrspace(1)*, %visitor*)*, i32, i32, ...) @llvm.experimental.gc.statepoint.p0f_i64f(i64 1, i32 0, i64 (%list addrspace(1)*, %visitor*)* @use, i32 2, i32 1, %list addrspace(1)* %p, %visitor* byval %v, i32 1, i8 7, i32 2, i32 8, i32 9, i8 addrspace(1)* %q)
  %q1 = call i8 addrspace(1)* @llvm.experimental.gc.relocate.p1i8(token %t, i32 12, i32 12)
  %p1 = call i8 addrspace(1)* @llvm.experimental.gc.relocate.p1i8(token %t, i32 5, i32 5)
  call void @llvm.memset.p1i8.i64(i8 addrspace(1)* %p1, i8 0, i64 8, i1 false) [ "mine"() ]
  %u = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 2, i32 0, ptr %code, i32 1, i32 0, double 1.0, i32 0, i32 0) [ "roots"(ptr addrspace(1) %q1) ]
  %q2 = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %u, i32 8, i32 8)
  %n = call i64 @llvm.experimental.gc.result.i64(token %u)
  ret i64 %n
}
