; What host_test.cpp loads. format_test.cpp reads it too, in each kind of ELF file.

; case: two_nodes
; env: ROOTWALK_GC_LOG=1
; out: 5
; err: @cons allocates object #3 at 0x
; err: collection 1 (the program called rw_collect): the heap has 3 objects
; err: frame of @two_nodes+0x
; err: object #3, offset 8
; err: field 0 of object #3 points to object #2
; err: copy object #2: 0x
; err: 2 objects moved (48 bytes), 1 freed (16 bytes)
define i32 @two_nodes(i32 %argc) gc "statepoint-example" {
  call ptr addrspace(1) @box(i64 0)
  %tail = call ptr addrspace(1) @cons(ptr addrspace(1) null, i64 4)
  %head = call ptr addrspace(1) @cons(ptr addrspace(1) %tail, i64 5)
  %value = getelementptr i64, ptr addrspace(1) %head, i64 1
  call void @rw_collect()
  call void @show(ptr addrspace(1) %value)
  ret i32 %argc
}

define i32 @throw_to_the_host() gc "statepoint-example" {
  call void @rw_throw(ptr addrspace(1) null)
  unreachable
}
