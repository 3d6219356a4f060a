// Variables and their initializers, memory that is not aligned, and copying and filling.
#include "gpu.h"

struct __attribute__((packed)) Tight {
  char tag;
  const int* item;
  double real;
};
struct Link {
  const struct Link* next;
  short value;
};

extern int counter, primes[];
extern const char* const words[];
extern struct Tight tight;
extern const struct Link first;
extern long (*const operations[])(long);
extern CONSTANT const short squares[4];
long checksum(const void* bytes, int count);
int replaced(void);
int next_ticket(void);

#ifdef CALLEES
int counter = 7, primes[6] = {2, 3, 5, 7};
const char* const words[] = {"one", "three" + 2, 0};
struct Tight tight = {'t', &primes[2], 2.5};
static const struct Link second;
const struct Link first = {&second, -1};
static const struct Link second = {0, 300};
static long twice(long a) { return 2 * a; }
static long negated(long a) { return -a; }
long (*const operations[])(long) = {twice, negated};
CONSTANT const short squares[4] = {0, 1, 4, 9};

long checksum(const void* bytes, int count) {
  unsigned long sum = 0;
  for (int at = 0; at < count; ++at) sum = sum * 31 + ((const unsigned char*)bytes)[at];
  return sum;
}
int replaced(void) { return 2; }
int next_ticket(void) {
  static int ticket = 100;
  return ticket++;
}
#else
__attribute__((weak)) int replaced(void) { return 1; }
static float zeros[1000];

KERNEL void kernel(long* out, int n) {
  counter += n;
  *out++ = counter + primes[n - 1] + primes[n];
  *out++ = checksum(words[0], 4) + words[1][0] + !words[2];
  tight.real *= *tight.item;
  *out++ = bits(tight.real);
  *out++ = first.value + first.next->value;
  *out++ = operations[n & 1](5) + operations[1](n);
  *out++ = squares[n - 1] + *(const short*)&squares[2];
  *out++ = replaced();
  next_ticket();
  *out++ = next_ticket();
  *out++ = zeros[n * 200]++;

  char text[200];
  __builtin_memset(text, n, sizeof text);
  __builtin_memset(text + 3, 0xAB, 21);
  __builtin_memset(text + 30, 1, n - 4);
  __builtin_memcpy(text + 41, "a string of odd length", 23);
  __builtin_memcpy(text + 100, text + 39, 5 * n);
  *out++ = checksum(text, sizeof text);
  __builtin_memmove(text + 44, text + 41, 30 * n);
  __builtin_memmove(text + 1, text + 9, 40 * n);
  __builtin_memmove(text + 37, text + 35, 13);
  *out++ = checksum(text, sizeof text);
  __builtin_memcpy(out++, text + 37 + n, 8);

  struct {
    long items[30];
  } a = {{1, 2, n}}, b = a;
  b.items[n] = 9;
  *out++ = checksum(&a, sizeof a) - checksum(&b, sizeof b);
  _Alignas(64) volatile short aligned[3] = {1, 2, 3};
  *out++ = aligned[n - 2] + (long)aligned % 64;
  int* grown = __builtin_alloca(n * sizeof(int));
  for (int at = 0; at < n; ++at) grown[at] = at;
  *out++ = checksum(grown, n * sizeof(int));
}
#endif
