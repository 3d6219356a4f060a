; Prints what the runtime costs, in nanoseconds of processor time: a frame with one root in a stack
; walk, a collection of an almost empty heap, and an allocation of two words. Under stress the last
; would be a collection each, so it is left out.
target triple = "x86_64-pc-linux-gnu"

declare ptr addrspace(1) @rw_alloc(i64, i64)
declare void @rw_collect()
declare i64 @clock() "gc-leaf-function"
declare i32 @printf(ptr, ...) "gc-leaf-function"
@rw_poll_requested = external global i8

@format = private constant [15 x i8] c"%-10s %.1f ns\0A\00"
@frame = private constant [6 x i8] c"frame\00"
@collection = private constant [11 x i8] c"collection\00"
@allocation = private constant [11 x i8] c"allocation\00"

define internal void @report(ptr %what, i64 %start, double %count) "gc-leaf-function" {
  %now = call i64 @clock()
  %ticks = sub i64 %now, %start
  %microseconds = sitofp i64 %ticks to double
  %nanoseconds = fmul double %microseconds, 1000.0
  %each = fdiv double %nanoseconds, %count
  call i32 (ptr, ...) @printf(ptr @format, ptr %what, double %each)
  ret void
}

define internal void @collect_below(i64 %depth, i64 %times, ptr addrspace(1) %root) gc "statepoint-example" {
entry:
  %at.bottom = icmp eq i64 %depth, 0
  br i1 %at.bottom, label %loop, label %deeper
deeper:
  %less = sub i64 %depth, 1
  call void @collect_below(i64 %less, i64 %times, ptr addrspace(1) %root)
  store i64 %depth, ptr addrspace(1) %root
  ret void
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  call void @rw_collect()
  %i.next = add i64 %i, 1
  %more = icmp ult i64 %i.next, %times
  br i1 %more, label %loop, label %done
done:
  ret void
}

define i32 @main() gc "statepoint-example" {
entry:
  %root = call ptr addrspace(1) @rw_alloc(i64 0, i64 8)
  %frames = call i64 @clock()
  call void @collect_below(i64 10000, i64 1000, ptr addrspace(1) %root)
  call void @report(ptr @frame, i64 %frames, double 1.0e7)
  %collections = call i64 @clock()
  call void @collect_below(i64 1, i64 100000, ptr addrspace(1) %root)
  call void @report(ptr @collection, i64 %collections, double 1.0e5)
  %allocations = call i64 @clock()
  %flag = load i8, ptr @rw_poll_requested
  %stressed = icmp ne i8 %flag, 0
  br i1 %stressed, label %done, label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  call ptr addrspace(1) @rw_alloc(i64 1, i64 8)
  %i.next = add i64 %i, 1
  %more = icmp ult i64 %i.next, 100000000
  br i1 %more, label %loop, label %allocated
allocated:
  call void @report(ptr @allocation, i64 %allocations, double 1.0e8)
  br label %done
done:
  ret i32 0
}
