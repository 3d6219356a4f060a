// The library calls back: in the same order as glibc, within itself, and never to return.
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>

static jmp_buf escape;

static int by_tens(const void* a, const void* b) {
  printf("%d?%d ", *(int*)a, *(int*)b);
  return *(int*)a / 10 - *(int*)b / 10;
}

static int escapes(const void* a, const void* b) { longjmp(escape, 7); }

static int sorts_too(const void* a, const void* b) {
  int inner[] = {2, 1};
  qsort(inner, 2, sizeof *inner, escapes);
  return 0;
}

static void last(void) { puts("registered by a handler"); }
static void second(void) { puts("second"); }
static void first(void) {
  puts("first");
  atexit(last);
}

static int leaves(const void* a, const void* b) { exit(3); }

// This is deeper than the host's stack would be if each call took a frame of it.
__attribute__((noinline)) static long depth(long n) {
  volatile long kept = n;
  return n ? depth(n - 1) + (kept & 1) : 0;
}

int main(void) {
  int numbers[] = {52, 11, 57, 30, 19, 50, 3, 35, 12}, key = 39;
  void* (*volatile search)(const void*, const void*, size_t, size_t, __compar_fn_t) = bsearch;
  qsort(numbers, 9, sizeof *numbers, by_tens);
  for (int i = 0; i < 9; ++i) printf("%d ", numbers[i]);
  printf("%d\n", *(int*)search(&key, numbers, 9, sizeof key, by_tens));

  // More often than callbacks may be nested, so each must really be left.
  for (volatile int round = 0; round < 300; ++round) {
    if (setjmp(escape) != 7) qsort(numbers, 9, sizeof *numbers, sorts_too);
  }
  printf("%ld\n", depth(150000));

  atexit(second);
  atexit(first);
  qsort(numbers, 2, sizeof *numbers, leaves);
}
