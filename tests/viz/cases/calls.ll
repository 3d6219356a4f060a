; show: --stage=calls --function=main
; An indirect call with two targets, a call that could be a leaf, and loads that go and stay.
declare ptr addrspace(1) @rw_alloc(i64, i64)
declare void @peek(ptr) memory(read) "gc-leaf-function"
declare void @unknown()
@count = global i64 0
@other = global i64 0
@root = internal global ptr addrspace(1) null
@table = internal constant [2 x ptr] [ptr @a, ptr @b]

define internal void @a() gc "statepoint-example" {
  ret void
}

define internal void @b() gc "statepoint-example" {
  call void @unknown()
  ret void
}

define i64 @main(i64 %i) gc "statepoint-example" {
  %o = call ptr addrspace(1) @rw_alloc(i64 1, i64 8)
  %p = call ptr addrspace(1) @rw_alloc(i64 0, i64 8)
  store ptr addrspace(1) %p, ptr addrspace(1) %o
  store ptr addrspace(1) %o, ptr @root
  %x = load i64, ptr @count
  store i64 1, ptr @other
  call void @peek(ptr @count)
  %y = load i64, ptr @count
  %s = getelementptr ptr, ptr @table, i64 %i
  %f = load ptr, ptr %s
  call void %f()
  call void @a()
  %z = load i64, ptr @count
  ret i64 %z
}
