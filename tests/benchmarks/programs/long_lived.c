// usage: long_lived SCALE
// A table of 256 SCALE trees stays live throughout. Meanwhile the program makes 32 times as many
// that die at once, but for one in 64, which takes the place of a tree in the table.
#include <stdio.h>
#include <stdlib.h>

#include "trees.h"

int main(int count, char** words) {
  long size = count == 2 ? 256 * strtol(words[1], 0, 10) : 0;
  if (size <= 0) return 2;
  Tree RW_GC* table = (Tree RW_GC*)rw_alloc(size, 0);
  for (long i = 0; i < size; i++) table[i] = make_tree(6);
  long nodes = 0;
  for (long i = 0; i < 32 * size; i++) {
    Tree tree = make_tree(6);
    nodes += count_nodes(tree);
    if (i % 64 == 0) table[i / 64 * 7919 % size] = tree;
  }
  for (long i = 0; i < size; i++) nodes += count_nodes(table[i]);
  printf("%ld\n", nodes);
}
