// Binary trees, as something to allocate.
#pragma once

#include "rootwalk.h"

typedef struct Node RW_GC* Tree;
struct Node {
  Tree left;
  Tree right;
};

static inline Tree make_tree(int depth) {
  Tree left = depth > 0 ? make_tree(depth - 1) : 0;
  Tree right = depth > 0 ? make_tree(depth - 1) : 0;
  Tree node = rw_alloc(2, 0);
  node->left = left;
  node->right = right;
  return node;
}

static inline long count_nodes(Tree tree) {
  return tree ? 1 + count_nodes(tree->left) + count_nodes(tree->right) : 0;
}
