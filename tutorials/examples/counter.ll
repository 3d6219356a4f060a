; One object with two names: the global @shared and the local %box. It should print 2.

@shared = global ptr addrspace(1) null

declare ptr addrspace(1) @rw_alloc(i64, i64)
declare void @rw_collect()
declare void @rw_add_root(ptr) "gc-leaf-function"
declare void @rw_print_i64(i64) "gc-leaf-function"

define i32 @main() gc "statepoint-example" {
entry:
  call void @rw_add_root(ptr @shared)                    ; Tell the collector about the global.
  %box = call ptr addrspace(1) @rw_alloc(i64 0, i64 8)   ; box = new Box
  store ptr addrspace(1) %box, ptr @shared               ; shared = box
  store i64 1, ptr addrspace(1) %box                     ; box.value = 1
  call void @rw_collect()
  store i64 2, ptr addrspace(1) %box                     ; box.value = 2
  %same = load ptr addrspace(1), ptr @shared
  %value = load i64, ptr addrspace(1) %same
  call void @rw_print_i64(i64 %value)                    ; print(shared.value)
  ret i32 0
}
