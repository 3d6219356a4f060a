%Pair = type { ptr addrspace(1), i64 }

define %Pair @whole(%Pair %pair) gc "statepoint-example" {
  call void @collect()
  ret %Pair %pair
}

; The members that nothing reads are not kept alive.
define ptr addrspace(1) @one_member(ptr %from) gc "statepoint-example" {
  %array = load [2 x %Pair], ptr %from
  call void @collect()
  %second = extractvalue [2 x %Pair] %array, 1
  %obj = extractvalue %Pair %second, 0
  ret ptr addrspace(1) %obj
}

define i64 @derived_member(ptr addrspace(1) %a, %Pair %given, i1 %c) gc "statepoint-example" {
entry:
  %field = getelementptr i64, ptr addrspace(1) %a, i64 1
  %made = insertvalue %Pair poison, ptr addrspace(1) %field, 0
  br label %loop
loop:
  %pair = phi %Pair [ %made, %entry ], [ %either, %loop ]
  %either = select i1 %c, %Pair %pair, %Pair %given
  br i1 %c, label %loop, label %done
done:
  call void @collect()
  %p = extractvalue %Pair %either, 0
  %x = load i64, ptr addrspace(1) %p
  ret i64 %x
}

define { i32, i32 } @from_invoke() gc "statepoint-example" personality ptr @personality {
entry:
  %result = invoke { ptr addrspace(1), { i32, i32 } } @nested() to label %ok unwind label %pad
ok:
  %plain = extractvalue { ptr addrspace(1), { i32, i32 } } %result, 1
  ret { i32, i32 } %plain
pad:
  %token = landingpad token cleanup
  unreachable
}

declare { ptr addrspace(1), { i32, i32 } } @nested()
declare i32 @personality(...)
declare void @collect()
