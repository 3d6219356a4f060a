; The chain folds into one addition, made only on the path that uses it.
define i64 @chain(ptr addrspace(1) %obj, i1 %c) gc "statepoint-example" {
entry:
  %inner = getelementptr i64, ptr addrspace(1) %obj, i64 2
  %field = getelementptr i32, ptr addrspace(1) %inner, i64 1
  store i32 0, ptr addrspace(1) %field
  call void @collect()
  br i1 %c, label %use, label %skip
use:
  %x = load i64, ptr addrspace(1) %field
  %y = load i64, ptr addrspace(1) %field
  ret i64 %y
skip:
  ret i64 0
}

define i64 @into_phi(ptr addrspace(1) %obj, i1 %c) gc "statepoint-example" {
entry:
  %field = getelementptr i64, ptr addrspace(1) %obj, i64 1
  call void @collect()
  br i1 %c, label %other, label %join
other:
  br label %join
join:
  %p = phi ptr addrspace(1) [ %field, %entry ], [ %obj, %other ]
  %x = load i64, ptr addrspace(1) %p
  ret i64 %x
}

; Relocated instead. The base is relocated only while another safepoint will need it.
define i64 @variable_offset(ptr addrspace(1) %obj, i64 %i) gc "statepoint-example" {
  %element = getelementptr i64, ptr addrspace(1) %obj, i64 %i
  call void @collect()
  call void @collect()
  %x = load i64, ptr addrspace(1) %element
  ret i64 %x
}

declare void @collect()
