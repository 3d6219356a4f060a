// Each function puts a young box into the second field of an old object, in a way of its own. The
// argument chooses one, and the program prints 42 if the box survives.
// ways: 17
#define _GNU_SOURCE  // NOLINT(bugprone-reserved-identifier)
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "rootwalk.h"

typedef long RW_GC* Box;
struct Fields {
  Box first, second, third;
};
typedef struct Fields RW_GC* Old;

static Box box(void) {
  Box made = rw_alloc(0, sizeof(long));
  *made = 42;
  return made;
}

static void plainly(Old old, Box young) { old->second = young; }

static void as_integer(Old old, Box young) { *(long RW_GC*)&old->second = (long)young; }

static void as_double(Old old, Box young) { *(double RW_GC*)&old->second = *(double*)&young; }

static void as_struct(Old old, Box young) {
  const struct Fields fields = {0, young, 0};
  *old = fields;
}

static void by_bytes(Old old, Box young) {
  for (int i = 0; i < 8; i++) ((char RW_GC*)&old->second)[i] = ((char*)&young)[i];
}

static void by_halves(Old old, Box young) {
  const uint64_t word = (uint64_t)young;
  ((uint32_t RW_GC*)&old->second)[0] = (uint32_t)word;
  ((uint32_t RW_GC*)&old->second)[1] = (uint32_t)(word >> 32);
}

static void set(Box* out, Box young) { *out = young; }
static void by_out_parameter(Old old, Box young) { set((Box*)&old->second, young); }

static struct Fields make(Box young) { return (struct Fields){0, young, 0}; }
static void by_result(Old old, Box young) { *(struct Fields*)old = make(young); }

static void by_memmove(Old old, Box young) { memmove((void*)&old->second, (void*)&young, 8); }

static void by_mempcpy(Old old, Box young) { mempcpy((void*)&old->second, (void*)&young, 8); }

static void by_bcopy(Old old, Box young) {
  bcopy((void*)&young, (void*)&old->second, 8);  // NOLINT(*security*,*unsafe-functions)
}

static void by_pointer_to_memcpy(Old old, Box young) {
  void* (*volatile copy)(void*, const void*, size_t) = memcpy;
  copy((void*)&old->second, (void*)&young, 8);
}

static int nulls_first(const void* a, const void* b) {
  return (*(const Box*)a != 0) - (*(const Box*)b != 0);
}
static void by_sorting(Old old, Box young) {
  old->first = young;
  qsort((void*)old, 2, sizeof(Box), nulls_first);
}

static void by_exchange(Old old, Box young) {
  __atomic_exchange_n(&old->second, young, __ATOMIC_SEQ_CST);
}

static void by_compare_exchange(Old old, Box young) {
  Box expected = 0;
  __atomic_compare_exchange_n(&old->second, &expected, young, 0, __ATOMIC_SEQ_CST,
                              __ATOMIC_SEQ_CST);
}

static void by_atomic_or(Old old, Box young) {
  __atomic_fetch_or((long RW_GC*)&old->second, (long)young, __ATOMIC_SEQ_CST);
}

// The holder is fresh on one path only.
static void after_a_safepoint(Old old, Box young) {
  Old holder = rw_alloc(3, 0);
  if (young) young = box();
  holder->second = young;
  box();
  young = holder->second;
  old->second = young;
}

static void (*const ways[])(Old, Box) = {
    plainly,      as_integer,           as_double,  as_struct,   by_bytes,
    by_halves,    by_out_parameter,     by_result,  by_memmove,  by_mempcpy,
    by_bcopy,     by_pointer_to_memcpy, by_sorting, by_exchange, by_compare_exchange,
    by_atomic_or, after_a_safepoint};

int main(int count, char** arguments) {
  Old old = rw_alloc(3, 0);
  rw_collect();
  Box young = box();
  ways[strtol(arguments[count - 1], NULL, 10)](old, young);
  young = 0;
  box();
  box();
  rw_print_i64(*old->second);
}
