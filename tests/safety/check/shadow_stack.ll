; %first is in no root, and %second is not loaded again from its own.
declare ptr @rw_alloc(i64, i64)
declare void @llvm.gcroot(ptr, ptr)

define ptr @three() gc "shadow-stack" {
  %root = alloca ptr
  call void @llvm.gcroot(ptr %root, ptr null)
  %first = call ptr @rw_alloc(i64 1, i64 0)
  %second = call ptr @rw_alloc(i64 1, i64 0)
  store ptr %first, ptr %second
  store ptr %second, ptr %root
  %third = call ptr @rw_alloc(i64 1, i64 0)
  store ptr %second, ptr %third
  ret ptr %third
}

; This one is right, but @caller keeps its result in no root.
define ptr @helper() gc "shadow-stack" {
  %root = alloca ptr
  call void @llvm.gcroot(ptr %root, ptr null)
  %new = call ptr @rw_alloc(i64 1, i64 0)
  store ptr %new, ptr %root
  %child = call ptr @rw_alloc(i64 1, i64 0)
  %moved = load ptr, ptr %root
  store ptr %child, ptr %moved
  ret ptr %moved
}

define ptr @caller() gc "shadow-stack" {
  %lost = call ptr @helper()
  %other = call ptr @helper()
  %child = load ptr, ptr %lost
  ret ptr %child
}
