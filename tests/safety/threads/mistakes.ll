declare ptr addrspace(1) @rw_alloc(i64, i64)
declare i32 @usleep(i32)
declare i64 @write(i32, ptr, i64)
declare i64 @readv(i32, ptr, i32)

define void @kept(ptr addrspace(1) %buffer) gc "statepoint-example" {
  %plain = addrspacecast ptr addrspace(1) %buffer to ptr
  call i64 @write(i32 1, ptr %plain, i64 1)
  call i32 @usleep(i32 1)
  call i64 @write(i32 1, ptr %plain, i64 1)
  ret void
}

define internal void @spin(ptr %flag) {
entry:
  br label %loop
loop:
  %set = load volatile i1, ptr %flag
  br i1 %set, label %done, label %loop
done:
  ret void
}

define void @across_a_poll(ptr addrspace(1) %cell) gc "statepoint-example" {
  %plain = addrspacecast ptr addrspace(1) %cell to ptr
  call void @spin(ptr %plain)
  ret void
}

define void @in_a_struct(ptr addrspace(1) %buffer) gc "statepoint-example" {
  %vector = alloca { ptr, i64 }
  %plain = addrspacecast ptr addrspace(1) %buffer to ptr
  store ptr %plain, ptr %vector
  call i64 @readv(i32 0, ptr %vector, i32 1)
  ret void
}

define void @exchanges(ptr addrspace(1) %cell, ptr addrspace(1) %a, ptr addrspace(1) %b) gc "statepoint-example" {
  %expected = ptrtoint ptr addrspace(1) %a to i64
  %new = ptrtoint ptr addrspace(1) %b to i64
  %counter = addrspacecast ptr addrspace(1) %cell to ptr
  call ptr addrspace(1) @rw_alloc(i64 0, i64 8)
  cmpxchg ptr addrspace(1) %cell, i64 %expected, i64 %new seq_cst seq_cst
  atomicrmw add ptr %counter, i64 1 seq_cst
  %field = getelementptr i8, ptr addrspace(1) %a, i64 8
  atomicrmw xchg ptr addrspace(1) %cell, ptr addrspace(1) %field seq_cst
  ret void
}
