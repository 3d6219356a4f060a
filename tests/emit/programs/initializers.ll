; Every kind of initializer, read back byte by byte or through its addresses.
@format = private constant [5 x i8] c"%02x\00"
@empty = private constant [1 x i8] zeroinitializer

@bits = constant <11 x i1> <i1 1, i1 0, i1 1, i1 1, i1 0, i1 0, i1 0, i1 0, i1 0, i1 1, i1 1>
@nibbles = constant <3 x i4> <i4 1, i4 2, i4 15>
@triples = global <2 x i24> <i24 u0x010203, i24 u0x040506>
@wide = global i65 -2
@widest = global i128 u0x0102030405060708090A0B0C0D0E0F10
@padded = global { i8, i32, [2 x i16], float } { i8 1, i32 2, [2 x i16] [i16 3, i16 -1], float 1.0 }
@packed = global <{ i8, i32, double }> <{ i8 1, i32 2, double -2.0 }>
@zeros = global [100000 x i64] zeroinitializer, align 8192
@shared = common global i64 0

@numbers = global [3 x i64] [i64 10, i64 20, i64 30]
@second = alias i64, getelementptr (i8, ptr @numbers, i64 8)
@third = alias i64, getelementptr (i8, ptr @second, i64 8)
@pointers = constant [2 x ptr] [ptr @third, ptr @putchar]
@hello = private constant [6 x i8] c"hello\00"
@relative = private constant [2 x i32] [
  i32 0, i32 trunc (i64 sub (i64 ptrtoint (ptr @hello to i64), i64 ptrtoint (ptr @relative to i64)) to i32)]
@placed = global i64 77, section "my_data"
@absent = extern_weak global i64

declare i32 @printf(ptr, ...)
declare i32 @puts(ptr)
declare i32 @putchar(i32)
declare void @rw_print_i64(i64)
declare ptr @llvm.load.relative.i32(ptr, i32)

define internal void @dump(ptr %bytes, i64 %count) section "my_code" {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %address = getelementptr i8, ptr %bytes, i64 %i
  %byte = load i8, ptr %address
  %wide = zext i8 %byte to i32
  call i32 (ptr, ...) @printf(ptr @format, i32 %wide)
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %count
  br i1 %more, label %loop, label %done
done:
  call i32 @puts(ptr @empty)
  ret void
}

define internal void @show(ptr %address) {
  %value = load i64, ptr %address
  call void @rw_print_i64(i64 %value)
  ret void
}

define i32 @main() {
  call void @dump(ptr @bits, i64 2)
  call void @dump(ptr @nibbles, i64 2)
  call void @dump(ptr @triples, i64 6)
  call void @dump(ptr @wide, i64 9)
  call void @dump(ptr @widest, i64 16)
  call void @dump(ptr @padded, i64 16)
  call void @dump(ptr @packed, i64 13)
  call void @show(ptr getelementptr (i64, ptr @zeros, i64 99999))
  call void @show(ptr @shared)
  call void @show(ptr @second)
  call void @show(ptr @placed)
  %third = load ptr, ptr @pointers
  call void @show(ptr %third)
  %putchar = load ptr, ptr getelementptr (ptr, ptr @pointers, i64 1)
  call i32 %putchar(i32 62)
  %hello = call ptr @llvm.load.relative.i32(ptr @relative, i32 4)
  call i32 @puts(ptr %hello)
  %start = ptrtoint ptr @zeros to i64
  %misalignment = and i64 %start, 8191
  call void @rw_print_i64(i64 %misalignment)
  %absent = ptrtoint ptr @absent to i64
  call void @rw_print_i64(i64 %absent)
  ret i32 0
}
