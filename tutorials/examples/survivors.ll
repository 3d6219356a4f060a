; Keeps a list of 20 nodes while it makes 20 buffers of a megabyte each, and drops them. It prints 1.
; @wrap is only to be looked at.
; explore with: --collector=generational

declare ptr addrspace(1) @rw_alloc(i64, i64)
declare void @rw_print_i64(i64) "gc-leaf-function"

@last = global ptr addrspace(1) null

define ptr addrspace(1) @wrap(ptr addrspace(1) %item, i1 %busy) gc "statepoint-example" {
entry:
  %node = call ptr addrspace(1) @rw_alloc(i64 2, i64 0)
  store ptr addrspace(1) %item, ptr addrspace(1) %node
  store ptr addrspace(1) %node, ptr @last
  br i1 %busy, label %more, label %done

more:
  %extra = call ptr addrspace(1) @rw_alloc(i64 0, i64 8)
  br label %done

done:
  %second = getelementptr i8, ptr addrspace(1) %node, i64 8
  store ptr addrspace(1) %item, ptr addrspace(1) %second
  ret ptr addrspace(1) %node
}

define i32 @main() gc "statepoint-example" {
entry:
  br label %build

build:
  %list = phi ptr addrspace(1) [ null, %entry ], [ %node, %build ]
  %length = phi i64 [ 0, %entry ], [ %longer, %build ]
  %node = call ptr addrspace(1) @rw_alloc(i64 1, i64 0)
  store ptr addrspace(1) %list, ptr addrspace(1) %node
  %longer = add i64 %length, 1
  %is_short = icmp ult i64 %longer, 20
  br i1 %is_short, label %build, label %waste

waste:
  %count = phi i64 [ 0, %build ], [ %more, %waste ]
  %buffer = call ptr addrspace(1) @rw_alloc(i64 0, i64 1000000)
  %more = add i64 %count, 1
  %again = icmp ult i64 %more, 20
  br i1 %again, label %waste, label %done

done:
  %rest = load ptr addrspace(1), ptr addrspace(1) %node
  %has_rest = icmp ne ptr addrspace(1) %rest, null
  %answer = zext i1 %has_rest to i64
  call void @rw_print_i64(i64 %answer)
  ret i32 0
}
