; A module that allocates inline, for a collector of its own.
; options: --tag-bits=7 --numbers=3:0
@next = external global ptr
declare void @refill()
declare void @fill(ptr addrspace(1))

; The optimizer has moved the addition into both arms, so what is stored back is a phi.
define ptr addrspace(1) @late_cast(i1 %is_full) gc "statepoint-example" {
entry:
  %first = load ptr, ptr @next
  %first_end = getelementptr i8, ptr %first, i64 16
  br i1 %is_full, label %slow, label %done
slow:
  call void @refill()
  %second = load ptr, ptr @next
  %second_end = getelementptr i8, ptr %second, i64 16
  br label %done
done:
  %new = phi ptr [ %first, %entry ], [ %second, %slow ]
  %end = phi ptr [ %first_end, %entry ], [ %second_end, %slow ]
  store ptr %end, ptr @next
  store i64 1, ptr %new
  call void @refill()
  %object = addrspacecast ptr %new to ptr addrspace(1)
  ret ptr addrspace(1) %object
}

; %body steps past a header, which is right. %field is computed from a finished object.
define void @field_of_new() gc "statepoint-example" {
  %new = load ptr, ptr @next
  %end = getelementptr i8, ptr %new, i64 40
  store ptr %end, ptr @next
  %pair = addrspacecast ptr %new to ptr addrspace(1)
  %body = getelementptr i8, ptr addrspace(1) %pair, i64 24
  %tagged = getelementptr i8, ptr addrspace(1) %pair, i64 1
  call void @fill(ptr addrspace(1) %body)
  %field = getelementptr i8, ptr addrspace(1) %tagged, i64 7
  call void @fill(ptr addrspace(1) %field)
  ret void
}
