; Grows a full binary tree, counts its nodes, and drops it; and does that as many times as its
; argument says, or once. It keeps its roots on the shadow stack. To have the same program with stack
; maps, change the strategy and delete the calls that declare the roots:
;
;   sed 's/"shadow-stack"/"statepoint-example"/; /llvm.gcroot/d' forest.ll > mapped.ll
;
; `nounwind` says that nothing throws, which spares the shadow stack a second way out of @grow.

declare ptr addrspace(1) @rw_alloc(i64, i64) nounwind
declare void @rw_print_i64(i64) nounwind "gc-leaf-function"
declare i64 @atol(ptr) nounwind
declare void @llvm.gcroot(ptr, ptr)

; Each half of the tree waits in a variable while the rest is allocated.
define ptr addrspace(1) @grow(i64 %depth) nounwind gc "shadow-stack" {
entry:
  %left = alloca ptr addrspace(1)
  %right = alloca ptr addrspace(1)
  call void @llvm.gcroot(ptr %left, ptr null)
  call void @llvm.gcroot(ptr %right, ptr null)
  %is_empty = icmp eq i64 %depth, 0
  br i1 %is_empty, label %empty, label %fork

fork:
  %less = sub i64 %depth, 1
  %new_left = call ptr addrspace(1) @grow(i64 %less)
  store ptr addrspace(1) %new_left, ptr %left
  %new_right = call ptr addrspace(1) @grow(i64 %less)
  store ptr addrspace(1) %new_right, ptr %right
  %node = call ptr addrspace(1) @rw_alloc(i64 2, i64 0)
  %moved_left = load ptr addrspace(1), ptr %left
  store ptr addrspace(1) %moved_left, ptr addrspace(1) %node
  %moved_right = load ptr addrspace(1), ptr %right
  %second = getelementptr i8, ptr addrspace(1) %node, i64 8
  store ptr addrspace(1) %moved_right, ptr addrspace(1) %second
  ret ptr addrspace(1) %node

empty:
  ret ptr addrspace(1) null
}

; This never collects, so it needs no roots of either kind.
define i64 @count(ptr addrspace(1) %node) nounwind "gc-leaf-function" {
entry:
  %is_empty = icmp eq ptr addrspace(1) %node, null
  br i1 %is_empty, label %empty, label %fork

fork:
  %left = load ptr addrspace(1), ptr addrspace(1) %node
  %second = getelementptr i8, ptr addrspace(1) %node, i64 8
  %right = load ptr addrspace(1), ptr addrspace(1) %second
  %on_left = call i64 @count(ptr addrspace(1) %left)
  %on_right = call i64 @count(ptr addrspace(1) %right)
  %below = add i64 %on_left, %on_right
  %all = add i64 %below, 1
  ret i64 %all

empty:
  ret i64 0
}

define i32 @main(i32 %argc, ptr %argv) nounwind gc "shadow-stack" {
entry:
  %has_argument = icmp sgt i32 %argc, 1
  br i1 %has_argument, label %read, label %loop

read:
  %place = getelementptr ptr, ptr %argv, i64 1
  %text = load ptr, ptr %place
  %wanted = call i64 @atol(ptr %text)
  br label %loop

loop:
  %to_do = phi i64 [ 1, %entry ], [ %wanted, %read ], [ %fewer, %loop ]
  %total = phi i64 [ 0, %entry ], [ 0, %read ], [ %more, %loop ]
  %tree = call ptr addrspace(1) @grow(i64 8)
  %nodes = call i64 @count(ptr addrspace(1) %tree)
  %more = add i64 %total, %nodes
  %fewer = sub i64 %to_do, 1
  %again = icmp sgt i64 %fewer, 0
  br i1 %again, label %loop, label %done

done:
  call void @rw_print_i64(i64 %more)
  ret i32 0
}
