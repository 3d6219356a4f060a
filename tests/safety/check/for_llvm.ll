; Other forms of what docs/differences/ shows.
; options: --for=llvm
declare void @collect()
declare void @read(ptr)
declare void @log_all(...)
declare { double, double, double } @three()

define i8 @derived_through_a_struct(ptr addrspace(1) %object) gc "statepoint-example" {
  %field = getelementptr i8, ptr addrspace(1) %object, i64 8
  %pair = insertvalue { ptr addrspace(1), i64 } zeroinitializer, ptr addrspace(1) %field, 0
  %member = extractvalue { ptr addrspace(1), i64 } %pair, 0
  call void @collect()
  %byte = load i8, ptr addrspace(1) %member
  ret i8 %byte
}

define ptr addrspace(1) @by_value(ptr byval({ ptr addrspace(1) }) %copy) gc "statepoint-example" {
  call void @collect()
  %member = load ptr addrspace(1), ptr %copy
  ret ptr addrspace(1) %member
}

define void @read_by_the_callee(ptr addrspace(1) %object) gc "statepoint-example" {
  %argument = alloca ptr addrspace(1)
  store ptr addrspace(1) %object, ptr %argument
  call void @read(ptr %argument)
  call { double, double, double } @three()
  call void (...) @log_all(double 1.0)
  ret void
}
