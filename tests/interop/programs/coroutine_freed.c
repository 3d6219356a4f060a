// A suspended stack is wiped without rw_remove_stack.
// status: 3
// err: give it to rw_remove_stack
#include <string.h>
#include <ucontext.h>

#include "rootwalk.h"

static ucontext_t outer, inner;
static char stack[1 << 16];

static void coroutine(void) { rw_suspend((void*)swapcontext, &inner, &outer); }

int main(void) {
  getcontext(&inner);
  inner.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
  makecontext(&inner, coroutine, 0);
  rw_suspend((void*)swapcontext, &outer, &inner);
  explicit_bzero(stack, sizeof stack);
  rw_collect();
}
