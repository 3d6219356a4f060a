; A call named %leaf... must end up a leaf, and no other that has a name.
@fixed = internal constant [2 x ptr] [ ptr @pure, ptr @recursive ]
@hook = internal global ptr @pure
@public_hook = global ptr @pure
declare ptr addrspace(1) @rw_alloc(i64, i64)
declare void @publish(ptr)
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)

define internal i64 @pure() gc "statepoint-example" {
  ret i64 0
}

define internal i64 @recursive() gc "statepoint-example" {
  %leaf = call i64 @recursive()
  ret i64 %leaf
}

define internal i64 @allocates() gc "statepoint-example" {
  %new = call ptr addrspace(1) @rw_alloc(i64 0, i64 8)
  ret i64 0
}

define weak i64 @replaceable() gc "statepoint-example" {
  ret i64 0
}

define void @direct() gc "statepoint-example" {
  %leaf = call i64 @recursive()
  %far = call i64 @allocates()
  ret void
}

define void @weak_callee() gc "statepoint-example" {
  %weak = call i64 @replaceable()
  ret void
}

define void @pinned() gc "statepoint-example" {
  %bundle = call i64 @pure() [ "deopt"() ]
  %numbered = call i64 @pure() "statepoint-id"="7"
  ret void
}

define void @from_tables(i64 %i, i1 %c) gc "statepoint-example" {
  %slot = getelementptr ptr, ptr @fixed, i64 %i
  %entry = load ptr, ptr %slot
  %hook = load ptr, ptr @hook
  %either = select i1 %c, ptr %entry, ptr %hook
  %leaf = call i64 %either()
  ret void
}

define void @from_outside(ptr %given) gc "statepoint-example" {
  %argument = call i64 %given()
  %hook = load ptr, ptr @public_hook
  %public = call i64 %hook()
  ret void
}

define internal void @only_given_pure(ptr %code) gc "statepoint-example" {
  %leaf = call i64 %code()
  ret void
}

define internal void @published(ptr %code) gc "statepoint-example" {
  %callback = call i64 %code()
  ret void
}

define void @gives() gc "statepoint-example" {
  call void @only_given_pure(ptr @pure)
  call void @published(ptr @pure)
  call void @publish(ptr @published)
  ret void
}

; The collecting target arrives by a memcpy, and then as an integer.
define void @smuggled() gc "statepoint-example" {
  %first = alloca ptr
  %second = alloca ptr
  %third = alloca ptr
  store ptr @allocates, ptr %first
  store ptr @pure, ptr %third
  call void @llvm.memcpy.p0.p0.i64(ptr %second, ptr %first, i64 8, i1 false)
  %bits = load i64, ptr %second
  store i64 %bits, ptr %third
  %code = load ptr, ptr %third
  %copied = call i64 %code()
  ret void
}
