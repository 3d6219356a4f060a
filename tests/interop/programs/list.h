// A list on the heap, for programs that are about something else.
#pragma once

#include "rootwalk.h"

typedef struct Node RW_GC* List;
struct Node {
  List next;
  long value;
};

static inline List cons(long value, List next) {
  List node = rw_alloc(1, sizeof(long));
  node->next = next;
  node->value = value;
  return node;
}

static inline List count_down(long from) {
  List list = 0;
  for (long i = 1; i <= from; i++) list = cons(i, list);
  return list;
}

static inline long sum(List list) {
  long total = 0;
  for (; list; list = list->next) total += list->value;
  return total;
}
