; Comparisons and system calls that look like those of unnoticed.ll, and are right.
declare void @rw_collect()
declare i64 @writev(i32, ptr, i32)
declare i64 @send(i32, ptr, i64, i32)

; The cursor and its limit are new together, and then old together.
define void @old_with_old(ptr addrspace(1) %array) gc "statepoint-example" {
entry:
  %start = addrspacecast ptr addrspace(1) %array to ptr
  %end = getelementptr i8, ptr %start, i64 16
  br label %loop
loop:
  %cursor = phi ptr [%start, %entry], [%next, %loop]
  %more = icmp ult ptr %cursor, %end
  call void @rw_collect()
  %next = getelementptr i8, ptr %cursor, i64 1
  br i1 %more, label %loop, label %done
done:
  %is_null = icmp eq ptr %end, null
  ret void
}

define void @only_the_tags(ptr addrspace(1) %obj) gc "statepoint-example" {
  %old = ptrtoint ptr addrspace(1) %obj to i64
  call void @rw_collect()
  %new = ptrtoint ptr addrspace(1) %obj to i64
  %old.shifted = lshr i64 %old, 48
  %new.shifted = lshr i64 %new, 48
  %same.shifted = icmp eq i64 %old.shifted, %new.shifted
  %old.masked = and i64 %old, -281474976710656
  %new.masked = and i64 %new, -281474976710656
  %same.masked = icmp eq i64 %old.masked, %new.masked
  ret void
}

; A system call moves nothing, so it can be tried again.
define void @sent_twice(ptr addrspace(1) %bytes) gc "statepoint-example" {
  %vector = alloca { ptr, i64 }
  call void @rw_collect()
  %raw = addrspacecast ptr addrspace(1) %bytes to ptr
  store ptr %raw, ptr %vector
  call i64 @writev(i32 1, ptr %vector, i32 1)
  call i64 @writev(i32 1, ptr %vector, i32 1)
  call i64 @send(i32 1, ptr %raw, i64 8, i32 0)
  ret void
}
