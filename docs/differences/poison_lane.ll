; The second lane of %lanes is poison, so a compiler may leave anything in it. Here that is 12345,
; from the object's raw data. Look for whether the collector is handed that as a root.
; Should print 12345.

declare ptr addrspace(1) @rw_alloc(i64, i64)
declare void @rw_collect()
declare void @rw_print_i64(i64) "gc-leaf-function"

define i32 @main() gc "statepoint-example" {
  %object = call ptr addrspace(1) @rw_alloc(i64 1, i64 8)
  %raw = getelementptr i8, ptr addrspace(1) %object, i64 8
  store ptr addrspace(1) %object, ptr addrspace(1) %object
  store volatile i64 12345, ptr addrspace(1) %raw
  %both = load volatile <2 x ptr addrspace(1)>, ptr addrspace(1) %object, align 8
  %lanes = shufflevector <2 x ptr addrspace(1)> %both, <2 x ptr addrspace(1)> poison,
                         <2 x i32> <i32 0, i32 poison>
  call void @rw_collect()
  %first = extractelement <2 x ptr addrspace(1)> %lanes, i32 0
  %field = getelementptr i8, ptr addrspace(1) %first, i64 8
  %value = load i64, ptr addrspace(1) %field
  call void @rw_print_i64(i64 %value)
  ret i32 0
}
