; Deopt state of every kind, on statepoints and on plain calls.

@global = global i64 0
declare void @work()
declare void @reads_at_entry() "deopt-lowering"="live-in"

define void @constants() gc "statepoint-example" {
  call void @work() [ "deopt"(i1 true, i8 -3, i32 7, i64 4294967296, i64 4294967296, float 1.5, double 2.5,
                              i32 undef, ptr null, i128 9, ptr @global) ]
  ret void
}

define void @values(i8 %byte, i32 %int, double %real, i128 %wide, <4 x i32> %lanes, ptr addrspace(1) %object) gc "statepoint-example" {
  %local = alloca i64
  call void @work() [ "deopt"(i8 %byte, i32 %int, double %real, i128 %wide, <4 x i32> %lanes, ptr %local,
                              ptr addrspace(1) %object) ]
  ret void
}

define void @plain_calls(i64 %n) {
  call void @work() [ "deopt"(i64 %n, i32 1) ]
  call void @work() "statepoint-id"="5" "statepoint-num-patch-bytes"="17" [ "deopt"(i32 2) ]
  ret void
}

define i32 @leaves(i64 %n) {
  %result = call i32 (...) @llvm.experimental.deoptimize.i32(i32 1) [ "deopt"(i64 %n) ]
  ret i32 %result
}

define void @live_in_and_transition(i32 %n) gc "statepoint-example" {
  call void @reads_at_entry() [ "deopt"(i32 %n) ]
  call coldcc void @work() [ "gc-transition"(i32 %n) ]
  ret void
}

declare i32 @llvm.experimental.deoptimize.i32(...)
