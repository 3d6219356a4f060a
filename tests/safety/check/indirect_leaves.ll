; The marks in @chosen and @loaded are false. The one in @method is true of the entry that it takes.
@makers = constant [2 x ptr] [ptr @make, ptr @has_other_type]
@methods = constant [2 x ptr] [ptr @idle, ptr @copy]
declare void @rw_collect()

define void @idle() {
  ret void
}

define void @has_other_type(i64 %n) {
  ret void
}

define void @grow() gc "statepoint-example" {
  call void @rw_collect()
  ret void
}

define void @make() gc "statepoint-example" {
  call void @grow()
  ret void
}

define void @copy() gc "statepoint-example" {
  call void @grow()
  ret void
}

define void @chosen(i1 %is_full) gc "statepoint-example" {
  %code = select i1 %is_full, ptr @grow, ptr @idle
  call void %code() "gc-leaf-function"
  ret void
}

define void @loaded() gc "statepoint-example" {
  %code = load ptr, ptr @makers
  call void %code() "gc-leaf-function"
  ret void
}

define void @method() gc "statepoint-example" {
  %code = load ptr, ptr @methods
  call void %code() "gc-leaf-function"
  ret void
}
