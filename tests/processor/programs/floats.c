// SSE arithmetic and the math library, bit for bit, with NaNs and what doesn't fit.
#define _GNU_SOURCE
#include <errno.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

static volatile double edges[] = {0.0,    -0.0,   0.5,      1,         -1,     2.5,
                                  -3.5,   1e-310, 1000,     -1000,     0x1p31, -0x1p31,
                                  0x1p63, 1e300,  INFINITY, -INFINITY, NAN,    -NAN};
enum { count = sizeof edges / sizeof *edges };

#define EACH(T, expression)                               \
  {                                                       \
    uint64_t hash = 0;                                    \
    for (int i = 0; i < count * count; ++i) {             \
      T a = edges[i / count], b = edges[i % count];       \
      errno = 0;                                          \
      const __typeof__(expression) result = (expression); \
      uint64_t bits[2] = {0};                             \
      memcpy(bits, &result, sizeof result);               \
      hash = (hash ^ bits[0]) * 0x100000001B3 + bits[1];  \
      hash ^= (hash >> 29) + errno;                       \
    }                                                     \
    printf("%s %s: %lx\n", #T, #expression, hash);        \
  }
#define BOTH(expression)  \
  EACH(float, expression) \
  EACH(double, expression)
#define CALL(name, ...)             \
  EACH(float, name##f(__VA_ARGS__)) \
  EACH(double, name(__VA_ARGS__))

typedef float Floats __attribute__((vector_size(16)));
typedef double Doubles __attribute__((vector_size(16)));
typedef unsigned Words __attribute__((vector_size(16)));
typedef uint64_t Longs __attribute__((vector_size(16)));
#define PACKED(operator)                                           \
  EACH(float, ((Floats){a, b, 3, a} operator(Floats){b, a, b, 0})) \
  EACH(double, ((Doubles){a, b} operator(Doubles){b, 7}))

static void instructions(void) {
  BOTH(a + b)
  BOTH(a - b)
  BOTH(a * b)
  BOTH(a / b)
  BOTH(-a)
  BOTH((a < b) + 2 * (a == b) + 4 * (a >= b) + 8 * (a != b) + 16 * isunordered(a, b))
  BOTH((int32_t)a)
  BOTH((int64_t)a)
  BOTH((uint64_t)a)
  BOTH((float)a)
  BOTH((double)a)
  BOTH((float)(i * 0x7654321001234567UL))
  BOTH((double)(int64_t)(i * 0x7654321001234567UL))
  BOTH(fabs(a) < 1e30 ? (__int128)a : 0)
  BOTH(a >= 0 && a < 1e30 ? (unsigned __int128)a : 0)
  BOTH((double)((__int128)(i - 99) * INT64_MAX))
  BOTH((float)((unsigned __int128)i * UINT64_MAX))
  PACKED(+)
  PACKED(-)
  PACKED(*)
  PACKED(/)
  EACH(double, ((Words)(Doubles){a, b} + (Words)(Doubles){b, 1} - (Words){i, 1, 2, -1}))
  EACH(double, (((Longs)(Doubles){a, b} + (Longs)(Doubles){b, 1} - (Longs){i, -1}) | (Longs){4, i}))
  EACH(double, __builtin_powi(a + 0.1, i % 23 - 11))
}

static void library(void) {
  int exponent;
  double whole;
  CALL(sin, a)
  CALL(cos, a)
  CALL(tan, a)
  CALL(asin, a)
  CALL(acos, a)
  CALL(atan, a)
  CALL(atan2, a, b)
  CALL(sinh, a)
  CALL(cosh, a)
  CALL(tanh, a)
  CALL(asinh, a)
  CALL(acosh, a)
  CALL(atanh, a)
  CALL(exp, a)
  CALL(exp2, a)
  CALL(exp10, a)
  CALL(expm1, a)
  CALL(log, a)
  CALL(log2, a)
  CALL(log10, a)
  CALL(log1p, a)
  CALL(sqrt, a)
  CALL(cbrt, a)
  CALL(pow, a, b)
  CALL(hypot, a, b)
  CALL(erf, a)
  CALL(erfc, a)
  CALL(tgamma, a)
  CALL(lgamma, a)
  CALL(floor, a)
  CALL(ceil, a)
  CALL(trunc, a)
  CALL(round, a)
  CALL(roundeven, a)
  CALL(rint, a)
  CALL(nearbyint, a)
  CALL(lrint, a)
  CALL(llround, a)
  CALL(fmod, a, b)
  CALL(remainder, a, b)
  CALL(nextafter, a, b)
  CALL(copysign, a, b)
  CALL(fdim, a, b)
  CALL(fmin, a, b)
  CALL(fmax, a, b)
  CALL(fma, a, b, 0.25)
  CALL(ldexp, a, i - 100)
  EACH(double, (whole = frexp(a, &exponent), whole + exponent))
  EACH(double, modf(a, &whole))
}

int main(void) { instructions(), library(); }
