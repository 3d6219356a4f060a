; Only what is used later is relocated: not a dead reference, an argument or the call's own result.
define ptr addrspace(1) @straight(ptr addrspace(1) %kept, ptr addrspace(1) %dead, ptr addrspace(1) %argument) gc "statepoint-example" {
  call void @consume(ptr addrspace(1) %argument)
  %fresh = call ptr addrspace(1) @make()
  call void @collect()
  store ptr addrspace(1) %kept, ptr addrspace(1) %fresh
  ret ptr addrspace(1) %fresh
}

; %obj is live at the call only by way of the back edge.
define void @back_edge(ptr addrspace(1) %obj) gc "statepoint-example" {
entry:
  br label %loop
loop:
  %more = load i1, ptr addrspace(1) %obj
  call void @collect()
  br i1 %more, label %loop, label %done
done:
  ret void
}

; The first join needs a phi. The second, and the loop without a safepoint, see one version only.
define i1 @joins(ptr addrspace(1) %obj, ptr addrspace(1) %other, i1 %c) gc "statepoint-example" {
entry:
  br i1 %c, label %slow, label %join
slow:
  call void @collect()
  br label %join
join:
  br i1 %c, label %loop, label %done
loop:
  br i1 %c, label %loop, label %done
done:
  %same = icmp eq ptr addrspace(1) %obj, %other
  ret i1 %same
}

define ptr addrspace(1) @irreducible(ptr addrspace(1) %obj, i1 %c) gc "statepoint-example" {
entry:
  br i1 %c, label %left, label %right
left:
  call void @collect()
  br label %right
right:
  br i1 %c, label %left, label %done
done:
  ret ptr addrspace(1) %obj
}

define ptr addrspace(1) @unreachable_and_repeated_edges(ptr addrspace(1) %obj, i32 %n) gc "statepoint-example" {
entry:
  switch i32 %n, label %slow [ i32 0, label %done
                               i32 1, label %done ]
slow:
  call void @collect()
  br label %done
nowhere:
  call void @collect()
  br label %done
done:
  ret ptr addrspace(1) %obj
}

declare void @collect()
declare void @consume(ptr addrspace(1))
declare ptr addrspace(1) @make()
