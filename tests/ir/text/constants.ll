; Types and globals used before their definitions, and every kind of constant.
source_filename = "constants.c"
target triple = "x86_64-pc-linux-gnu"

$shared = comdat any
%outer = type { i8, %inner, [2 x %inner] }
%inner = type <{ i8, i64 }>
%hidden = type opaque

@numbers = constant { i1, i7, i65, i128, i32 } { i1 true, i7 127, i65 -1, i128 170141183460469231731687303715884105727, i32 u0xFFFFFFFE }
@reals = constant { float, float, float, double, double, double } { float 0x3FB99999A0000000, float 0x7FF4000000000000, float -0.0, double 1.000000e+20, double 0xFFF0000000000000, double 4.9406564584124654e-324 }
@text = private unnamed_addr constant [6 x i8] c"a\22\\\0A\FF\00", align 1
@field = global ptr getelementptr inbounds (%outer, ptr @later, i64 1, i32 2, i64 1, i32 1)
@later = internal global %outer zeroinitializer, section "mine", align 16
@size = global i64 ptrtoint (ptr getelementptr (%outer, ptr null, i32 1) to i64)
@tagged = global i64 add (i64 ptrtoint (ptr @later to i64), i64 1)
@table = constant [1 x i32] [i32 trunc (i64 sub (i64 ptrtoint (ptr @text to i64), i64 ptrtoint (ptr @table to i64)) to i32)]
@fixed = global ptr addrspace(1) inttoptr (i64 4096 to ptr addrspace(1))
@cast = global ptr addrspace(1) addrspacecast (ptr @later to ptr addrspace(1))
@lanes = global <2 x ptr> getelementptr (i32, ptr @later, <2 x i64> <i64 0, i64 1>)
@sevens = global <2 x i16> splat (i16 7)
@shared = linkonce_odr hidden global i32 undef, comdat
@unknown = external global %hidden
@"with space" = extern_weak global i8
@0 = common global i8 0
@other = alias i8, getelementptr (i8, ptr @later, i64 1)
@again = alias i8, ptr @other

define i32 @unfoldable(i1 %c) {
  br i1 %c, label %a, label %b
a:
  br label %b
b:
  %low = phi i32 [ ptrtoint (ptr @later to i32), %0 ], [ 0, %a ]
  %distance = add i64 sub (i64 ptrtoint (ptr @text to i64), i64 ptrtoint (ptr @table to i64)), 1
  ret i32 %low
}

@out_of_range = global [2 x double] [double 1.0e999, double -1.0e-999]

define i64 @twice_from_one_block(i1 %c) {
entry:
  br i1 %c, label %join, label %join
join:
  %x = phi i64 [ xor (i64 ptrtoint (ptr @out_of_range to i64), i64 1), %entry ],
               [ xor (i64 ptrtoint (ptr @out_of_range to i64), i64 1), %entry ]
  ret i64 %x
}
