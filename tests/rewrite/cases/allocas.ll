; As clang -O0 writes a loop: the cursor is a derived pointer kept in memory.
define void @promoted(ptr addrspace(1) %array, i1 %c) gc "statepoint-example" {
entry:
  %cursor = alloca ptr addrspace(1)
  store ptr addrspace(1) %array, ptr %cursor
  br label %loop
loop:
  call void @collect()
  %p = load ptr addrspace(1), ptr %cursor
  %next = getelementptr i64, ptr addrspace(1) %p, i64 1
  store ptr addrspace(1) %next, ptr %cursor
  br i1 %c, label %loop, label %done
done:
  ret void
}

define ptr addrspace(1) @never_stored(i1 %c) gc "statepoint-example" {
entry:
  %local = alloca ptr addrspace(1)
  br i1 %c, label %set, label %join
set:
  %fresh = call ptr addrspace(1) @make()
  store ptr addrspace(1) %fresh, ptr %local
  br label %join
join:
  call void @collect()
  %obj = load ptr addrspace(1), ptr %local
  ret ptr addrspace(1) %obj
}

; The cells are roots even at the call that comes before the alloca.
define void @escaping() gc "statepoint-example" {
  call void @collect()
  %state = alloca { ptr addrspace(1), i64, [2 x ptr addrspace(1)] }
  call void @llvm.lifetime.start.p0(ptr %state)
  call void @fill(ptr %state)
  ret void
}

define void @by_value(ptr byval({ i64, ptr addrspace(1) }) %copy) gc "statepoint-example" {
  call void @collect()
  ret void
}

define void @dynamic(i64 %n) gc "statepoint-example" {
  %many = alloca ptr addrspace(1), i64 %n
  call void @fill(ptr %many)
  ret void
}

declare void @fill(ptr)
declare void @llvm.lifetime.start.p0(ptr)
declare void @collect()
declare ptr addrspace(1) @make()
