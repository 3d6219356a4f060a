; Each paragraph is read on its own, and must be refused.

@g = global i32 ?

@g = global [1 x i8] c"a

@g = global i32

@g = global i32 1.5

@g = global [2 x i8] [i8 1]

@g = global [2 x i8] c"abc"

@g = global ptr @h

@g = global i8 0
@g = global i8 1

@g = global ptr addrspace(1) @g

@g = global i8 0
@a = global ptr addrspace(1) @g

@a = global ptr addrspace(1) @g
@b = global ptr @g
@g = global i8 0

@g = global i8 0, align 3

@g = global %t zeroinitializer

%t = type { [1 x %u] }
%u = type { %t }

%x = add i32 1, 2

@g = global i8 trunc (i8 1 to i8)

!0 = !{i32 1

define void @f(i32 %x, ptr %p) {
  stoer i32 %x, ptr %p
  ret void
}

define void @f(i32 %x, ptr %p) {
  %y = add i32 %x, %z
  ret void
}

define void @f(i32 %x, ptr %p) {
  %y = add i64 %x, 1
  ret void
}

define void @f(i32 %x, ptr %p) {
  %y = add i32 %z, 1
  %z = add i64 1, 1
  ret void
}

define void @f(i32 %x, ptr %p) {
  %x = add i32 1, 1
  ret void
}

define void @f(i32 %x, ptr %p) {
  %5 = add i32 1, 1
  %4 = add i32 1, 1
  ret void
}

define void @f(i32 %x, ptr %p) {
  %y = store i32 %x, ptr %p
  ret void
}

define void @f(i32 %x, ptr %p) {
  br label %nowhere
}

define void @f(i32 %x, ptr %p) {
  br label %x
}

define void @f(i32 %x, ptr %p) {
  %y = add i32 1, 1
}

define void @f(i32 %x, ptr %p) {
  %y = icmp olt i32 1, 1
  ret void
}

define void @f(i32 %x, ptr %p) {
  %y = extractvalue { i8 } undef, 1
  ret void
}

define void @f(i32 %x, ptr %p) {
  %y = load i8, ptr %p, !tbaa !9
  ret void
}

define void @f(i32 %x, ptr %p) {
  call void @f() [ "deopt"(), "deopt"() ]
  ret void
}
