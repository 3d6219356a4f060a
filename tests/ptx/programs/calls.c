// The shapes that an argument or a result can have, each called directly and through a pointer.
#include "gpu.h"

typedef float Float3 VECTOR(3);
typedef signed char Char2 VECTOR(2);
typedef unsigned char Byte3 VECTOR(3);
typedef short Short8 VECTOR(8);
typedef double Double4 VECTOR(4);
struct Tiny {
  char a;
};
struct Odd {
  char text[7];
};
struct Padded {
  char a;
  long b;
  short c;
};
struct Nested {
  struct Tiny tiny;
  struct Padded padded[2];
  Float3 vector;
  _Bool flag;
};
struct __attribute__((packed)) Packed {
  char a;
  double b;
  int c;
  float d;
  short e;
};
struct __attribute__((aligned(32))) Aligned {
  int a;
};
struct Fields {
  int a : 3;
  unsigned b : 14;
  long c : 40;
};
struct Large {
  int items[40];
};
union Either {
  double real;
  int halves[2];
  char text[11];
};

signed char to_char(int a);
unsigned short to_short(long a);
_Bool is_odd(unsigned char a);
long many(char a, short b, int c, long d, float e, double f, _Bool g, unsigned char h, void* i,
          unsigned short j);
__int128 wide(char a, __int128 b);
_BitInt(24) odd_width(_BitInt(24) a, unsigned _BitInt(40) b);
_Complex float turn(_Complex double z);
Float3 vectors(Float3 a, Char2 b, Byte3 c);
Char2 narrow_lanes(Short8 a);
Byte3 three_bytes(Byte3 a);
Double4 doubled(Double4 a);
struct Tiny tiny(struct Tiny a, struct Odd b);
struct Odd reversed(struct Odd a);
struct Nested nested(struct Nested a, struct Padded b);
struct Packed packed(char before, struct Packed a);
struct Aligned aligned(char before, struct Aligned a);
struct Fields fields(struct Fields a);
long scribble(struct Large a, int at);
union Either either(union Either a);
long apply(long (*function)(struct Padded, signed char), struct Padded a);
long (*choose(int which))(struct Padded, signed char);
void fill(long* place);
_Noreturn void give_up(void);

#ifdef CALLEES
signed char to_char(int a) { return a; }
unsigned short to_short(long a) { return a; }
_Bool is_odd(unsigned char a) { return a & 1; }
long many(char a, short b, int c, long d, float e, double f, _Bool g, unsigned char h, void* i,
          unsigned short j) {
  return a + 3L * b + 5L * c + 7 * d + (long)(e * f) + 11 * g + 13 * h + *(int*)i + 17 * j;
}
__int128 wide(char a, __int128 b) { return b * b + a; }
_BitInt(24) odd_width(_BitInt(24) a, unsigned _BitInt(40) b) { return a - (_BitInt(24))(b >> 30); }
_Complex float turn(_Complex double z) {
  return __builtin_complex((float)-__imag__ z, (float)__real__ z);
}
Float3 vectors(Float3 a, Char2 b, Byte3 c) { return a.zxy * b.y + c.z; }
Char2 narrow_lanes(Short8 a) { return (Char2){a.s7 + a.s2, a.s0 - a.s5}; }
Byte3 three_bytes(Byte3 a) { return a.zyx + a.xxy; }
Double4 doubled(Double4 a) { return a + a.wzyx; }
struct Tiny tiny(struct Tiny a, struct Odd b) { return (struct Tiny){a.a + b.text[6]}; }
struct Odd reversed(struct Odd a) {
  struct Odd result;
  for (int at = 0; at < 7; ++at) result.text[at] = a.text[6 - at];
  return result;
}
struct Nested nested(struct Nested a, struct Padded b) {
  a.padded[a.flag] = b;
  a.vector += a.tiny.a;
  a.flag = !a.flag;
  return a;
}
struct Packed packed(char before, struct Packed a) {
  return (struct Packed){a.e, a.b * a.d, a.c + before, a.b, a.a};
}
struct Aligned aligned(char before, struct Aligned a) { return (struct Aligned){a.a * before}; }
struct Fields fields(struct Fields a) { return (struct Fields){a.a - 1, a.b * 3, a.c * a.a}; }
APART static void add_to(int* item) { *item += 1000; }
long scribble(struct Large a, int at) {
  add_to(&a.items[at]);
  return a.items[at] + a.items[39];
}
union Either either(union Either a) {
  a.text[10] += a.text[0];
  return a;
}
long apply(long (*function)(struct Padded, signed char), struct Padded a) {
  return function(a, -9);
}
static long hidden(struct Padded a, signed char b) { return a.a + a.b * b + a.c; }
long (*choose(int which))(struct Padded, signed char) { return which ? hidden : 0; }
void fill(long* place) { *place = 77; }
void give_up(void) { __builtin_trap(); }
#else
static long ours(struct Padded a, signed char b) { return a.c * b - a.b; }
APART static struct Padded inside(struct Padded a, Float3 b) {
  a.b += b.z;
  return a;
}

// `f` is the function itself, or else a pointer to it that no optimizer can see through.
#define CALL(f) (is_indirect ? (__typeof__(&f) volatile){f} : f)

static inline __attribute__((always_inline)) long* call_all(long* out, int n, int is_indirect) {
  *out++ = CALL(to_char)(n * 50);
  *out++ = CALL(to_short)(-n);
  *out++ = CALL(is_odd)(n + 251);
  *out++ = CALL(many)(-n, -300 * n, -n, 1L << 40, 1.5f, n, n, 250, &n, 65000);
  __int128 product = CALL(wide)(-n, ((__int128)n << 40) + 12345);
  *out++ = product;
  *out++ = product >> 64;
  *out++ = CALL(odd_width)(-n, 1L << 39);
  _Complex float z = CALL(turn)(__builtin_complex(1.5, (double)n));
  *out++ = bits(__real__ z + 8 * __imag__ z);

  Float3 three = CALL(vectors)((Float3){1, 2, n}, (Char2){5, -n}, (Byte3){1, 2, 200 + n});
  *out++ = bits(three.x + 10 * three.y + 100 * three.z);
  Char2 two = CALL(narrow_lanes)((Short8){1, 2, 3, 4, 5, 60 * n, 7, -1000});
  *out++ = two.x * 1000 + two.y;
  Byte3 bytes = CALL(three_bytes)((Byte3){200, n, 100});
  *out++ = bytes.x << 16 | bytes.y << 8 | bytes.z;
  Double4 four = CALL(doubled)((Double4){1, 20, 300, n});
  *out++ = bits(four.w * four.y);

  struct Odd odd = {{1, 2, 3, n, 5, 6, -7}};
  *out++ = CALL(tiny)((struct Tiny){n}, odd).a;
  odd = CALL(reversed)(odd);
  *out++ = odd.text[0] * 100 + odd.text[3] * 10 + odd.text[6];
  struct Padded padded = {-1, 1L << 35, -n};
  struct Nested before = {{n}, {{1, 2, 3}, {4, 5, 6}}, {1, 2, 3}, 1};
  struct Nested after = CALL(nested)(before, padded);
  *out++ =
      after.padded[1].b + after.padded[1].c + after.padded[0].c + (long)after.vector.z + after.flag;
  *out++ = before.padded[1].b + before.flag;
  struct Packed tight = CALL(packed)(n, (struct Packed){-3, 2.5, 1 << 30, n, 99});
  *out++ = tight.a + tight.c + tight.e;
  *out++ = bits(tight.b + tight.d);
  *out++ = CALL(aligned)(-n, (struct Aligned){21}).a;
  struct Fields small = CALL(fields)((struct Fields){-2, 4000 + n, 1L << 33});
  *out++ = small.a + small.b + small.c;
  struct Large large;
  for (int at = 0; at < 40; ++at) large.items[at] = at * n;
  *out++ = CALL(scribble)(large, n);
  *out++ = large.items[n];
  union Either one = {.text = {n, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11}};
  one = CALL(either)(one);
  *out++ = one.halves[1] + one.text[10];

  *out++ = CALL(apply)(ours, padded);
  *out++ = CALL(choose)(n)(padded, -n);
  *out++ = inside(padded, three).b;
  CALL(fill)(out++);
  if (n == 0) CALL(give_up)();
  return out;
}

KERNEL void kernel(long* out, int n) { call_all(call_all(out, n, 0), n, 1); }
#endif
