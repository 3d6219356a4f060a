// Operations of every width, the intrinsics that clang makes of plain C, and control flow.
#include "gpu.h"

long integers(long a, long b);
long builtins(unsigned long a, unsigned b);
long reals(double a, float b);
long lanes(int a, float b);
long control(int a);

#ifdef CALLEES
static unsigned long mix(unsigned long hash, unsigned long more) { return hash * 1000003 + more; }

#define OPERATIONS(Signed, Unsigned)                                                          \
  {                                                                                           \
    Signed x = a, y = (b & 127) ? b | 2 : 5;                                                  \
    Unsigned u = a, v = y, count = b & (8 * sizeof u - 1);                                    \
    if (y == -1) y = 3;                                                                       \
    h = mix(mix(mix(h, (Unsigned)(u + v)), (Unsigned)(u - v)), (Unsigned)(1u * u * v));       \
    h = mix(mix(mix(mix(h, x / y), x % y), u / v), u % v);                                    \
    h = mix(mix(mix(mix(h, x / 7), x % 10), u / 7), u % 1000);                                \
    h = mix(mix(mix(h, (Unsigned)(1u * u << count)), u >> count), x >> count);                \
    h = mix(mix(mix(h, x < y ? x : y), u > v ? u : v), (x > y) - (x < y));                    \
    h = mix(mix(h, (Unsigned)(u + v) < u ? (Unsigned) - 1 : u + v), (x <= y) + 2 * (u >= v)); \
  }

long integers(long a, long b) {
  unsigned long h = 0;
  OPERATIONS(signed char, unsigned char)
  OPERATIONS(short, unsigned short)
  OPERATIONS(int, unsigned)
  OPERATIONS(long, unsigned long)
  unsigned __int128 wide = (unsigned __int128)((__int128)a * b) << (b & 127);
  return mix(mix(h, wide >> 64), wide + (wide > 1000));
}

long builtins(unsigned long a, unsigned b) {
  unsigned long h = mix(__builtin_popcountl(a), __builtin_popcount(b));
  h = mix(mix(h, __builtin_clzl(a | 1)), __builtin_ctzl(a | 1L << 60));
  h = mix(mix(h, __builtin_clz(b | 1)), __builtin_ffs(b));
  h = mix(mix(mix(h, __builtin_bswap64(a)), __builtin_bswap32(b)), __builtin_bswap16(b));
  h = mix(mix(h, __builtin_rotateleft64(a, b)), __builtin_rotateright32(b, a));
  h = mix(mix(h, __builtin_bitreverse32(b)), __builtin_labs((int)a));
  int sum;
  long product;
  h = mix(h, __builtin_add_overflow((int)a, (int)b, &sum));
  h = mix(h, __builtin_mul_overflow((long)a, (long)b, &product));
  return mix(mix(h, sum), __builtin_expect(product, 0));
}

long reals(double a, float b) {
  unsigned long h = mix(bits(a * b - a / 3), bits(-b * 0.1f + b / 7));
  h = mix(mix(h, bits(__builtin_sqrt(__builtin_fabs(a)))), bits(__builtin_copysignf(2, b)));
  h = mix(mix(mix(h, bits(__builtin_floor(a))), bits(__builtin_ceilf(b))),
          bits(__builtin_trunc(a)));
  h = mix(mix(mix(h, bits(__builtin_round(a))), bits(__builtin_roundf(b))),
          bits(__builtin_rint(a)));
  h = mix(mix(h, bits(__builtin_fmin(a, b))), bits(__builtin_fma(a, a, b)));
  h = mix(mix(mix(h, (int)b), (signed char)(b / 100)), (unsigned)__builtin_fabsf(b));
  h = mix(mix(h, (long)(a / 4)), (unsigned long)__builtin_fabs(a));
  h = mix(mix(mix(h, bits((float)a)), bits(h)), bits((float)(long)h));
  const double nan = (a - a) / (b - b);
  return mix(h, (a < b) + 2 * (a >= b) + 4 * (a == b) + 8 * (nan != a) + 16 * (nan < a) +
                    32 * !(nan >= a) + 64 * __builtin_isnan(nan) + 128 * __builtin_isinf(a));
}

long lanes(int a, float b) {
  typedef int Int4 VECTOR(4);
  typedef float Float4 VECTOR(4);
  typedef unsigned char Byte16 VECTOR(16);
  Int4 x = (Int4){a, 2, -3, 4} * 3 + (Int4){1, a, 1, 1};
  Float4 y = __builtin_convertvector(x, Float4) / b;
  x += y > 1;
  x[a & 3] = x[(a + 1) & 3] >> 1;
  return mix(mix(__builtin_reduce_add(x), ((Byte16)x)[9]), bits(y.w));
}

long control(int a) {
  long x = 1, y = 2, z = 3;
  for (int step = 0; step < a; ++step) {  // Phis that feed each other.
    long old = x;
    x = y;
    y = z;
    z = old;
    if (step > 2 && (x == 2 || step == 6)) continue;
    switch (step * a % 7) {
      case 0: x += 10;  // Falls through.
      case 1: y *= 2; break;
      case 3:
      case 4: break;
      case 6: goto done;
      default: z -= step;
    }
  }
done:
  switch ((signed char)(a * 60)) {
    case -76: return x;
    case 120: return y;
  }
  switch (a) {  // A table, at -O1.
    case 4: x += 17; break;
    case 5: x += 4; break;
    case 6: x += 91; break;
    case 7: x += 33; break;
  }
  return x * 10000 + y * 100 + z;
}
#else
KERNEL void kernel(long* out, int n) {
  static const long numbers[] = {0, 1, -1, 64, 0x7FFFFFFF, -0x123456789ABCDEF, 0x7FFFFFFFFFFFFFFF};
  static const double doubles[] = {0.49999999999999994, -2.5, 3.5, -1e9, 1.5e19};
  for (int i = 0; i < 7; ++i) {
    *out++ = integers(numbers[i], numbers[(i + 3) % 7]);
    *out++ = integers(numbers[i], numbers[6 - i]);
    *out++ = builtins(numbers[i], numbers[(i + 2) % 7]);
  }
  for (int i = 0; i < 5; ++i) *out++ = reals(doubles[i], (i - 1.75f) * 50 * n + 0.5f);
  for (int i = 0; i < 9; ++i) {
    *out++ = lanes(i, n);
    *out++ = control(i);
  }
}
#endif
