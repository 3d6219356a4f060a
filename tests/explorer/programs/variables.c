// Roots whose variables take some care to name.
#include <rootwalk.h>
#include <stdio.h>

typedef long RW_GC* Array;

static long sum(Array array, int count) {
  long total = 0;
  for (Array cursor = array, end = array + count; cursor != end; ++cursor) {
    rw_collect();
    total += *cursor;
  }
  return total;
}

static long handed_on(Array other) {
  Array first = rw_alloc(0, sizeof(long));
  Array second = first;
  first = other;
  rw_collect();
  return *second;
}

static long members(Array given) {
  struct {
    long count;
    Array items[2];
  } box;
  box.items[1] = given;
  rw_collect();
  return *box.items[1];
}

static void refill(Array* variable) { *variable = rw_alloc(0, sizeof(long)); }

int main(void) {
  Array numbers = rw_alloc(0, 3 * sizeof(long));
  Array in_frame = numbers;
  refill(&in_frame);
  printf("%ld %ld %ld\n", sum(numbers, 3), handed_on(numbers), members(in_frame));
}
