// Each frame keeps `here` across the recursive call, and a number beside it. The deepest
// collections have more frames than a picture holds.
#include <rootwalk.h>
#include <stdio.h>

typedef struct Node RW_GC* List;
struct Node {
  List next;
  long value;
};

static List all;

static long down(int depth, List mine) {
  if (depth == 0 && mine != NULL) {
    rw_collect();
    return 0;
  }
  List here = rw_alloc(1, sizeof(long));
  here->value = depth;
  here->next = all;
  all = here;
  long rest = down(depth - 1, here);
  return rest + here->value;
}

int main(void) { printf("%ld\n", down(12, NULL)); }
