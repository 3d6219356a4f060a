// usage: shuffle SCALE
// The worst case for a barrier: a loop that does nothing but store old references in an old array.
#include <stdio.h>
#include <stdlib.h>

#include "trees.h"

enum { size = 1024 };

int main(int count, char** words) {
  if (count != 2) return 2;
  Tree RW_GC* table = (Tree RW_GC*)rw_alloc(size, 0);
  for (int i = 0; i < size; i++) table[i] = make_tree(i % 2);
  rw_collect();
  unsigned long random = 1;
  for (long i = strtol(words[1], 0, 10) * 1000000; i > 0; i--) {
    random = random * 6364136223846793005UL + 1;
    Tree held = table[i % size];
    table[i % size] = table[random >> 54];
    table[random >> 54] = held;
  }
  printf("%ld\n", count_nodes(table[0]) + count_nodes(table[1]));
}
