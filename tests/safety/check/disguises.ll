; Each function has one mistake, in a language with a collector of its own.
declare void @collect()
declare ptr @raw_allocate(i64)
declare ptr addrspace(2) @allocate_elsewhere(i64)
declare ptr addrspace(1) @allocate(i64)
declare void @llvm.memcpy.p0.p1.i64(ptr, ptr addrspace(1), i64, i1)
@next = external global ptr
@cards = external global i64
@root = global ptr addrspace(1) null

define i64 @field_as_an_integer(ptr addrspace(1) %pair) gc "statepoint-example" {
  %word = load i64, ptr addrspace(1) %pair
  call void @collect()
  %object = inttoptr i64 %word to ptr addrspace(1)
  %value = load i64, ptr addrspace(1) %object
  ret i64 %value
}

define void @field_copied_late(ptr addrspace(1) %old, ptr addrspace(1) %child) gc "statepoint-example" {
  store ptr addrspace(1) %child, ptr addrspace(1) %old
  %copied = load i64, ptr addrspace(1) %old
  %new = call ptr addrspace(1) @allocate(i64 8)
  store i64 %copied, ptr addrspace(1) %new
  ret void
}

define ptr addrspace(1) @root_as_a_plain_pointer() gc "statepoint-example" {
  %plain = load ptr, ptr @root
  call void @collect()
  %object = addrspacecast ptr %plain to ptr addrspace(1)
  ret ptr addrspace(1) %object
}

define void @stored_as_a_plain_pointer(ptr addrspace(1) %value) gc "statepoint-example" {
  %plain = addrspacecast ptr addrspace(1) %value to ptr
  %cell = call ptr addrspace(1) @allocate(i64 8)
  store ptr %plain, ptr addrspace(1) %cell
  ret void
}

define ptr addrspace(1) @word_of_a_copy(ptr addrspace(1) %record) gc "statepoint-example" {
  %bytes = alloca [16 x i8]
  call void @llvm.memcpy.p0.p1.i64(ptr %bytes, ptr addrspace(1) %record, i64 16, i1 false)
  call void @collect()
  %word = load i64, ptr %bytes
  %object = inttoptr i64 %word to ptr addrspace(1)
  ret ptr addrspace(1) %object
}

define internal void @mark(i64 %index) "gc-leaf-function" {
  %table = load i64, ptr @cards
  %sum = add i64 %table, %index
  %card = inttoptr i64 %sum to ptr
  store i8 0, ptr %card
  ret void
}

define void @card_marked_by_a_helper(ptr addrspace(1) %holder) gc "statepoint-example" {
  %bits = ptrtoint ptr addrspace(1) %holder to i64
  %index = lshr i64 %bits, 9
  %value = call ptr addrspace(1) @allocate(i64 8)
  store ptr addrspace(1) %value, ptr addrspace(1) %holder
  call void @mark(i64 %index)
  ret void
}

define ptr addrspace(1) @bumped_too_early() gc "statepoint-example" {
  %start = load ptr, ptr @next
  %end = getelementptr i8, ptr %start, i64 16
  store ptr %end, ptr @next
  %field = call ptr addrspace(1) @allocate(i64 8)
  %object = addrspacecast ptr %start to ptr addrspace(1)
  store ptr addrspace(1) %field, ptr addrspace(1) %object
  ret ptr addrspace(1) %object
}

define ptr addrspace(1) @cast_too_late() gc "statepoint-example" {
  %memory = call ptr @raw_allocate(i64 8)
  store i64 0, ptr %memory
  call void @collect()
  %object = addrspacecast ptr %memory to ptr addrspace(1)
  ret ptr addrspace(1) %object
}

define ptr addrspace(2) @wrong_address_space() gc "statepoint-example" {
  %object = call ptr addrspace(2) @allocate_elsewhere(i64 8)
  call void @collect()
  ret ptr addrspace(2) %object
}

define i64 @interior_by_integers(ptr addrspace(1) %object) gc "statepoint-example" {
  %bits = ptrtoint ptr addrspace(1) %object to i64
  %sum = add i64 %bits, 16
  %field = inttoptr i64 %sum to ptr addrspace(1)
  call void @collect()
  %value = load i64, ptr addrspace(1) %field
  ret i64 %value
}
