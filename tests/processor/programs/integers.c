// Every integer instruction, at each size, on the values where flags and extensions go wrong.
#include <stdint.h>
#include <stdio.h>

static volatile uint64_t edges[] = {
    0,          1,           2,         7,         31,     63,         0x7F,
    0x80,       0xFF,        0x7FFF,    0x8000,    0xFFFF, 0x7FFFFFFF, 0x80000000,
    0xFFFFFFFF, 0x100000000, INT64_MAX, INT64_MIN, -2,     -1,         0x0123456789ABCDEF};
enum { count = sizeof edges / sizeof *edges };

#define EACH(T, expression)                                          \
  {                                                                  \
    uint64_t hash = 0;                                               \
    for (int i = 0; i < count * count; ++i) {                        \
      T a = edges[i / count], b = edges[i % count], r = 0;           \
      static T m;                                                    \
      *(volatile T*)&m = a;                                          \
      const uint64_t result = (expression);                          \
      hash = (hash ^ result ^ (uint64_t)r << 1) * 0x100000001B3 + m; \
      hash ^= hash >> 29;                                            \
    }                                                                \
    printf("%s %s: %lx\n", #T, #expression, hash);                   \
  }

#define ALL(T)                                                                          \
  static void all_##T(void) {                                                           \
    EACH(T, __builtin_add_overflow(a, b, &r))                                           \
    EACH(T, __builtin_sub_overflow(a, b, &r))                                           \
    EACH(T, __builtin_mul_overflow(a, b, &r))                                           \
    EACH(T, (a & b) + 3 * (uint64_t)(a | ~b) + (a ^ b))                                 \
    EACH(T, b == 0 || b == (T) - 1 ? 0 : a / b + 5 * (uint64_t)(a % b))                 \
    EACH(T, (a >> (b & (8 * sizeof a - 1))) + ((uint64_t)a << (b & 63)))                \
    EACH(T, (a < b) + 2 * (a <= b) + 4 * (a == b) + 8 * (a < 0) + 16 * (a > (T) - 100)) \
    EACH(T, a > b ? a : -(uint64_t)b)                                                   \
    EACH(T, __atomic_fetch_add(&m, b, __ATOMIC_SEQ_CST))                                \
    EACH(T, __atomic_exchange_n(&m, b, __ATOMIC_SEQ_CST))                               \
    EACH(T, __atomic_fetch_nand(&m, b, __ATOMIC_SEQ_CST))                               \
    EACH(T, __atomic_fetch_max(&m, b, __ATOMIC_SEQ_CST))                                \
    EACH(T, (r = b, __atomic_compare_exchange_n(&m, &r, 9, 0, __ATOMIC_SEQ_CST, 0)))    \
  }

ALL(int8_t)
ALL(uint8_t)
ALL(int16_t)
ALL(uint16_t)
ALL(int32_t)
ALL(uint32_t)
ALL(int64_t)
ALL(uint64_t)

// A frame of several pages is probed by a loop, and so is one that grows.
__attribute__((noinline)) static int large_frame(int size) {
  volatile char fixed[20000], grown[size];
  fixed[7] = 3;
  grown[size - 1] = 4;
  return fixed[7] + grown[size - 1];
}

int main(void) {
  all_int8_t(), all_uint8_t(), all_int16_t(), all_uint16_t();
  all_int32_t(), all_uint32_t(), all_int64_t(), all_uint64_t();
  EACH(uint64_t, ((unsigned __int128)a * b) >> 64)
  EACH(int64_t, ((__int128)a * b) >> 64)
  EACH(uint64_t, __builtin_rotateleft64(a, b) + __builtin_bswap64(b))
  EACH(uint32_t, __builtin_rotateleft32(a, b) + __builtin_bswap32(b))
  EACH(uint64_t, a ? __builtin_ctzl(a) + 64 * __builtin_clzl(a) : 0)
  EACH(uint32_t, a ? __builtin_ctz(a) + 64 * __builtin_clz(a) : 0)
  __atomic_thread_fence(__ATOMIC_SEQ_CST);
  printf("%d\n", large_frame(edges[10]));
}
