; The back edge agrees with the entry, so the cursor's base is the array itself.
define void @cursor(ptr addrspace(1) %array, i1 %c) gc "statepoint-example" {
entry:
  br label %loop
loop:
  %p = phi ptr addrspace(1) [ %array, %entry ], [ %next, %loop ]
  call void @collect()
  %next = getelementptr i64, ptr addrspace(1) %p, i64 1
  br i1 %c, label %loop, label %done
done:
  ret void
}

; A choice between bases is a base.
define ptr addrspace(1) @of_bases(ptr addrspace(1) %a, ptr addrspace(1) %b, i1 %c) gc "statepoint-example" {
  %either = select i1 %c, ptr addrspace(1) %a, ptr addrspace(1) %b
  %or.null = select i1 %c, ptr addrspace(1) %either, ptr addrspace(1) null
  %frozen = freeze ptr addrspace(1) %or.null
  call void @collect()
  ret ptr addrspace(1) %frozen
}

; %first needs a base of its own. The loop's phi derives from %first alone, and shares it.
define i64 @one_conflict(ptr addrspace(1) %a, ptr addrspace(1) %b, i1 %c) gc "statepoint-example" {
entry:
  %a.field = getelementptr i64, ptr addrspace(1) %a, i64 1
  br i1 %c, label %other, label %join
other:
  br label %join
join:
  %first = phi ptr addrspace(1) [ %a.field, %entry ], [ %b, %other ]
  br label %loop
loop:
  %p = phi ptr addrspace(1) [ %first, %join ], [ %next, %loop ]
  %next = getelementptr i64, ptr addrspace(1) %p, i64 1
  br i1 %c, label %loop, label %done
done:
  call void @collect()
  %x = load i64, ptr addrspace(1) %next
  ret i64 %x
}

; A conflict that crosses no safepoint costs nothing.
define i64 @unused_conflict(ptr addrspace(1) %a, ptr addrspace(1) %b, i1 %c) gc "statepoint-example" {
  call void @collect()
  %a.field = getelementptr i64, ptr addrspace(1) %a, i64 1
  %p = select i1 %c, ptr addrspace(1) %a.field, ptr addrspace(1) %b
  %x = load i64, ptr addrspace(1) %p
  ret i64 %x
}

define i64 @constants(ptr addrspace(1) %a, i1 %c) gc "statepoint-example" {
  %tagged = select i1 %c, ptr addrspace(1) %a, ptr addrspace(1) inttoptr (i64 1 to ptr addrspace(1))
  %maybe = select i1 %c, ptr addrspace(1) %a, ptr addrspace(1) poison
  call void @collect()
  store ptr addrspace(1) %maybe, ptr addrspace(1) %tagged
  ret i64 0
}

define i64 @masked(ptr addrspace(1) %a) gc "statepoint-example" {
  %aligned = call ptr addrspace(1) @llvm.ptrmask.p1.i64(ptr addrspace(1) %a, i64 -64)
  call void @collect()
  %x = load i64, ptr addrspace(1) %aligned
  ret i64 %x
}

define i64 @queries(ptr addrspace(1) %a, ptr addrspace(1) %b, i1 %c) gc "statepoint-example" {
  %a.field = getelementptr i64, ptr addrspace(1) %a, i64 1
  %p = select i1 %c, ptr addrspace(1) %a.field, ptr addrspace(1) %b
  %start = call ptr addrspace(1) @llvm.experimental.gc.get.pointer.base.p1.p1(ptr addrspace(1) %p)
  call void @collect()
  %offset = call i64 @llvm.experimental.gc.get.pointer.offset.p1(ptr addrspace(1) %p)
  store i64 %offset, ptr addrspace(1) %start
  ret i64 %offset
}

declare ptr addrspace(1) @llvm.ptrmask.p1.i64(ptr addrspace(1), i64)
declare ptr addrspace(1) @llvm.experimental.gc.get.pointer.base.p1.p1(ptr addrspace(1))
declare i64 @llvm.experimental.gc.get.pointer.offset.p1(ptr addrspace(1))
declare void @collect()
