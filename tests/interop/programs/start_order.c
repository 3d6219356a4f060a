// Everything that runs before and after `main`, in the order that the linker gives it.
// out: preinit 101 200 ctors-1000 2000 argc=1 old-second old-first main at-exit fini-300 fini-101
#include <stdio.h>
#include <stdlib.h>

#include "rootwalk.h"
#define SAYS(name, text) \
  static void name(void) { puts(text); }
#define IN(where) __attribute__((used, section(where))) static
SAYS(early, "preinit")
SAYS(two_hundred, "200")
SAYS(thousand, "ctors-1000")
SAYS(old_first, "old-first")
SAYS(old_second, "old-second")
SAYS(at_exit, "at-exit")
IN(".preinit_array") void (*a)(void) = early;
IN(".init_array.200") void (*b)(void) = two_hundred;
IN(".ctors.64535") void (*c)(void) = thousand;
IN(".ctors") void (*d)(void) = old_first, (*e)(void) = old_second;
__attribute__((destructor(101))) SAYS(last, "fini-101") __attribute__((destructor(300)))
SAYS(next_to_last, "fini-300")

    static long RW_GC* number;
__attribute__((constructor(101))) static void allocates(void) {
  number = rw_alloc(0, 8);
  *number = 101;
  rw_collect();
  rw_print_i64(*number);
}
__attribute__((constructor(2000))) static void takes_arguments(int argc) {
  printf("2000 argc=%d\n", argc);
}

int main(void) {
  atexit(at_exit);
  puts("main");
}
