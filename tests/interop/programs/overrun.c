// status: 4
// err: stored past its end
#include "rootwalk.h"
int main(void) {
  long RW_GC* one_word = rw_alloc(0, 8);
  one_word[1] = 5;
  rw_alloc(0, 8);
  rw_print_i64(one_word[1]);
}
