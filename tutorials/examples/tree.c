// Sorts some words with a search tree on the collected heap. In a checkout, run it with:
//
//   rootwalk run --gc-stress tutorials/examples/tree.c
//
#include <rootwalk.h>
#include <stdio.h>
#include <string.h>

typedef char RW_GC* String;
typedef struct Node RW_GC* Tree;

// References come first in an object, and rw_alloc is told how many there are.
struct Node {
  Tree left;
  Tree right;
  String word;
  long count;
};

// The C library takes plain pointers. A cast is good until the next call that may collect.
static String new_string(const char* text) {
  String string = rw_alloc(0, strlen(text) + 1);
  strcpy((char*)string, text);
  return string;
}

static Tree insert(Tree tree, String word) {
  if (tree == NULL) {
    tree = rw_alloc(3, sizeof(long));  // This may move `word`, and every node on the way here.
    tree->word = word;
  }
  const int order = strcmp((char*)word, (char*)tree->word);
  if (order < 0) tree->left = insert(tree->left, word);
  if (order > 0) tree->right = insert(tree->right, word);
  if (order == 0) tree->count += 1;
  return tree;
}

static void print(Tree tree) {
  if (tree == NULL) return;
  print(tree->left);
  printf("%s %ld\n", (char*)tree->word, tree->count);
  print(tree->right);
}

int main(void) {
  const char* words[] = {"to", "move", "or", "not", "to", "move", NULL};
  Tree tree = NULL;
  for (int i = 0; words[i] != NULL; ++i) tree = insert(tree, new_string(words[i]));
  print(tree);
  return 0;
}
