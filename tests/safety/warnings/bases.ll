; References that are taken for the start of an object, and are not.
@root = global ptr addrspace(1) null
declare void @rw_collect()

define void @keep(ptr addrspace(1) %kept) gc "statepoint-example" {
  call void @rw_collect()
  store i8 0, ptr addrspace(1) %kept
  ret void
}

define void @stored(ptr addrspace(1) %obj, i64 %i) gc "statepoint-example" {
  %element = getelementptr i64, ptr addrspace(1) %obj, i64 %i
  store ptr addrspace(1) %element, ptr @root
  ret void
}

define void @passed_from_a_local(ptr addrspace(1) %obj) gc "statepoint-example" {
  %local = alloca ptr addrspace(1)
  %field = getelementptr i8, ptr addrspace(1) %obj, i64 8
  store ptr addrspace(1) %field, ptr %local
  %again = load ptr addrspace(1), ptr %local
  call void @keep(ptr addrspace(1) %again)
  ret void
}

define { i64, ptr addrspace(1) } @returned_in_a_struct(ptr addrspace(1) %obj, i1 %c) gc "statepoint-example" {
  %field = getelementptr i8, ptr addrspace(1) %obj, i64 8
  %either = select i1 %c, ptr addrspace(1) %obj, ptr addrspace(1) %field
  %pair = insertvalue { i64, ptr addrspace(1) } zeroinitializer, ptr addrspace(1) %either, 1
  ret { i64, ptr addrspace(1) } %pair
}

; The collector leaves a word outside the heap alone.
define void @outside_the_heap(ptr %raw) gc "statepoint-example" {
  %obj = addrspacecast ptr %raw to ptr addrspace(1)
  call void @keep(ptr addrspace(1) %obj)
  ret void
}
