; show: --stage=barriers --collector=generational
; show: --stage=barriers --function=copying
; show: --stage=barriers --function=copying --sabotage=skip-barrier
declare ptr addrspace(1) @rw_alloc(i64, i64)
declare void @work()
declare void @leaf() "gc-leaf-function"
declare void @llvm.memcpy.p1.p1.i64(ptr addrspace(1), ptr addrspace(1), i64, i1)

@global = global ptr addrspace(1) null

define void @paths(ptr addrspace(1) %x, i1 %c) gc "statepoint-example" {
entry:
  %local = alloca ptr addrspace(1)
  %made = call ptr addrspace(1) @rw_alloc(i64 2, i64 0)
  store ptr addrspace(1) %made, ptr %local
  br label %fill
fill:
  %pair = load ptr addrspace(1), ptr %local
  call void @leaf()
  store ptr addrspace(1) %x, ptr addrspace(1) %pair
  br i1 %c, label %fill, label %maybe
maybe:
  br i1 %c, label %calls, label %join
calls:
  call void @work()
  br label %join
join:
  %second = getelementptr i8, ptr addrspace(1) %pair, i64 8
  store ptr addrspace(1) %x, ptr addrspace(1) %second
  ret void
}

; The first trip's object is not the one that is fresh in the second.
define void @trips(ptr addrspace(1) %x, i1 %c) gc "statepoint-example" {
entry:
  br label %loop
loop:
  %last = phi ptr addrspace(1) [ %x, %entry ], [ %next, %loop ]
  %next = call ptr addrspace(1) @rw_alloc(i64 1, i64 0)
  store ptr addrspace(1) %next, ptr addrspace(1) %last
  store ptr addrspace(1) %x, ptr addrspace(1) %next
  br i1 %c, label %loop, label %done
done:
  ret void
}

define void @values(ptr addrspace(1) %p, ptr addrspace(1) %x, double %d) {
entry:
  store ptr addrspace(1) null, ptr addrspace(1) %p
  store ptr addrspace(1) %x, ptr @global
  store double %d, ptr addrspace(1) %p
  %twice = fadd double %d, %d
  store double %twice, ptr addrspace(1) %p
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  store i64 %i, ptr addrspace(1) %p
  %byte = load i8, ptr addrspace(1) %x
  store i8 %byte, ptr addrspace(1) %p
  %next = add i64 %i, 1
  %more = icmp ne i8 %byte, 0
  br i1 %more, label %loop, label %done
done:
  ret void
}

define void @copying(ptr addrspace(1) %to, ptr addrspace(1) %from) {
  call void @llvm.memcpy.p1.p1.i64(ptr addrspace(1) %to, ptr addrspace(1) %from, i64 16, i1 false)
  ret void
}
