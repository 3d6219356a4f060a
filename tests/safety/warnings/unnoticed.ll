; Uses of an old address that would not fault. Each gets a probe, or else is an error.
declare void @rw_collect()
declare ptr @strchr(ptr, i32)
declare i64 @writev(i32, ptr, i32)
declare i64 @sendmsg(i32, ptr, i32)
declare i64 @send(i32, ptr, i64, i32)
declare i64 @fread(ptr, i64, i64, ptr)
declare i32 @setvbuf(ptr, ptr, i32, i64)

define i64 @subtracted_as_plain_pointers(ptr addrspace(1) %text) gc "statepoint-example" {
  %old = addrspacecast ptr addrspace(1) %text to ptr
  call void @rw_collect()
  %new = addrspacecast ptr addrspace(1) %text to ptr
  %comma = call ptr @strchr(ptr %new, i32 44)
  %a = ptrtoint ptr %old to i64
  %b = ptrtoint ptr %comma to i64
  %length = sub i64 %a, %b
  ret i64 %length
}

define internal i64 @length(ptr %start, ptr %end) {
  %a = ptrtoint ptr %start to i64
  %b = ptrtoint ptr %end to i64
  %length = sub i64 %b, %a
  ret i64 %length
}

define i64 @subtracted_in_a_callee(ptr addrspace(1) %array) gc "statepoint-example" {
  %old = addrspacecast ptr addrspace(1) %array to ptr
  call void @rw_collect()
  %new = addrspacecast ptr addrspace(1) %array to ptr
  %length = call i64 @length(ptr %old, ptr %new)
  ret i64 %length
}

define void @compared_in_a_loop(ptr addrspace(1) %start, ptr addrspace(1) %limit) gc "statepoint-example" {
entry:
  %end = addrspacecast ptr addrspace(1) %limit to ptr
  br label %loop
loop:
  %cursor = phi ptr addrspace(1) [%start, %entry], [%next, %loop]
  %raw = addrspacecast ptr addrspace(1) %cursor to ptr
  %more = icmp ult ptr %raw, %end
  call void @rw_collect()
  %next = getelementptr i8, ptr addrspace(1) %cursor, i64 1
  br i1 %more, label %loop, label %done
done:
  ret void
}

define i1 @compared_as_integers(ptr addrspace(1) %obj) gc "statepoint-example" {
  %old = ptrtoint ptr addrspace(1) %obj to i64
  call void @rw_collect()
  %new = ptrtoint ptr addrspace(1) %obj to i64
  %below = icmp ult i64 %old, %new
  ret i1 %below
}

define void @to_the_kernel(ptr addrspace(1) %sent, ptr addrspace(1) %read, ptr %file) gc "statepoint-example" {
  %a = addrspacecast ptr addrspace(1) %sent to ptr
  %b = addrspacecast ptr addrspace(1) %read to ptr
  call void @rw_collect()
  call i64 @send(i32 1, ptr %a, i64 8, i32 0)
  call i64 @fread(ptr %b, i64 1, i64 16384, ptr %file)
  ret void
}

define void @inside_a_struct(ptr addrspace(1) %bytes) gc "statepoint-example" {
  %vector = alloca { ptr, i64 }
  %raw = addrspacecast ptr addrspace(1) %bytes to ptr
  store ptr %raw, ptr %vector
  call void @rw_collect()
  call i64 @writev(i32 1, ptr %vector, i32 1)
  ret void
}

define void @inside_two_structs(ptr addrspace(1) %payload) gc "statepoint-example" {
  %vector = alloca { ptr, i64 }
  %message = alloca [7 x ptr]
  %field = getelementptr ptr, ptr %message, i64 2
  store ptr %vector, ptr %field
  %raw = addrspacecast ptr addrspace(1) %payload to ptr
  store ptr %raw, ptr %vector
  call void @rw_collect()
  call i64 @sendmsg(i32 1, ptr %message, i32 0)
  ret void
}

define void @kept_by_the_library(ptr addrspace(1) %buffer, ptr %file) gc "statepoint-example" {
  %raw = addrspacecast ptr addrspace(1) %buffer to ptr
  call i32 @setvbuf(ptr %file, ptr %raw, i32 0, i64 4096)
  ret void
}

define i64 @subtracted_after_a_shift(ptr addrspace(1) %obj) gc "statepoint-example" {
  %old = ptrtoint ptr addrspace(1) %obj to i64
  %old_word = lshr i64 %old, 3
  call void @rw_collect()
  %new = ptrtoint ptr addrspace(1) %obj to i64
  %new_word = lshr i64 %new, 3
  %words = sub i64 %new_word, %old_word
  ret i64 %words
}
