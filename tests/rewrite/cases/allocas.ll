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

; A struct that is only used member by member may hold a derived pointer too.
define i64 @members(ptr addrspace(1) %array, i64 %i) gc "statepoint-example" {
  %iterator = alloca { i64, [2 x ptr addrspace(1)] }
  call void @llvm.lifetime.start.p0(ptr %iterator)
  %ends = getelementptr { i64, [2 x ptr addrspace(1)] }, ptr %iterator, i32 0, i32 1
  %last = getelementptr ptr addrspace(1), ptr %ends, i32 1
  %element = getelementptr i64, ptr addrspace(1) %array, i64 %i
  store i64 %i, ptr %iterator
  store ptr addrspace(1) %element, ptr %last
  call void @collect()
  %p = load ptr addrspace(1), ptr %last
  %n = load i64, ptr %iterator
  store i64 %n, ptr addrspace(1) %p
  ret i64 %n
}

; Reading half of a member keeps the struct in memory.
define i32 @part_of_member() gc "statepoint-example" {
  %pair = alloca { i64, ptr addrspace(1) }
  store i64 1, ptr %pair
  call void @collect()
  %half = load i32, ptr %pair
  ret i32 %half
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
