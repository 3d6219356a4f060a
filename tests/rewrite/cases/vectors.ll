; Lane 0 is followed through a shuffle and past a write to lane 1, so no vector of bases is made.
define i64 @known_lane(ptr addrspace(1) %a, ptr addrspace(1) %b) gc "statepoint-example" {
  %a.field = getelementptr i64, ptr addrspace(1) %a, i64 1
  %one = insertelement <2 x ptr addrspace(1)> poison, ptr addrspace(1) %a.field, i32 0
  %two = insertelement <2 x ptr addrspace(1)> %one, ptr addrspace(1) %b, i32 1
  %swapped = shufflevector <2 x ptr addrspace(1)> %two, <2 x ptr addrspace(1)> poison, <2 x i32> <i32 1, i32 0>
  %p = extractelement <2 x ptr addrspace(1)> %swapped, i32 1
  call void @collect()
  %x = load i64, ptr addrspace(1) %p
  ret i64 %x
}

define i64 @same_variable(<2 x ptr addrspace(1)> %v, ptr addrspace(1) %a, i32 %i) gc "statepoint-example" {
  %a.field = getelementptr i64, ptr addrspace(1) %a, i64 1
  %w = insertelement <2 x ptr addrspace(1)> %v, ptr addrspace(1) %a.field, i32 %i
  %p = extractelement <2 x ptr addrspace(1)> %w, i32 %i
  call void @collect()
  %x = load i64, ptr addrspace(1) %p
  ret i64 %x
}

define i64 @other_variable(<2 x ptr addrspace(1)> %v, ptr addrspace(1) %a, i32 %i, i32 %j) gc "statepoint-example" {
  %a.field = getelementptr i64, ptr addrspace(1) %a, i64 1
  %w = insertelement <2 x ptr addrspace(1)> %v, ptr addrspace(1) %a.field, i32 %i
  %p = extractelement <2 x ptr addrspace(1)> %w, i32 %j
  call void @collect()
  %x = load i64, ptr addrspace(1) %p
  ret i64 %x
}

define i64 @offsets_from_vector(<2 x ptr addrspace(1)> %v, <2 x i64> %offsets) gc "statepoint-example" {
  %fields = getelementptr i8, <2 x ptr addrspace(1)> %v, <2 x i64> %offsets
  %p = extractelement <2 x ptr addrspace(1)> %fields, i32 1
  call void @collect()
  %x = load i64, ptr addrspace(1) %p
  ret i64 %x
}

define <2 x i1> @offsets_from_scalar(ptr addrspace(1) %a, <2 x ptr addrspace(1)> %v, <2 x i64> %offsets, <2 x i1> %c) gc "statepoint-example" {
  %fields = getelementptr i8, ptr addrspace(1) %a, <2 x i64> %offsets
  %mixed = select <2 x i1> %c, <2 x ptr addrspace(1)> %fields, <2 x ptr addrspace(1)> %v
  call void @collect()
  %is.null = icmp eq <2 x ptr addrspace(1)> %mixed, zeroinitializer
  ret <2 x i1> %is.null
}

; The collector will read every lane, so none may be left undefined.
define <2 x ptr addrspace(1)> @poison_lanes(ptr addrspace(1) %a) gc "statepoint-example" {
  %one = insertelement <2 x ptr addrspace(1)> poison, ptr addrspace(1) %a, i32 0
  %spread = shufflevector <2 x ptr addrspace(1)> %one, <2 x ptr addrspace(1)> undef, <2 x i32> <i32 poison, i32 3>
  call void @collect()
  ret <2 x ptr addrspace(1)> %spread
}

declare void @collect()
