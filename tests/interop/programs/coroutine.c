// status: 3
// err: another stack
#include <ucontext.h>

#include "rootwalk.h"
static ucontext_t caller, coroutine;
static char stack[1 << 18];
static void work(void) { rw_collect(); }
int main(void) {
  getcontext(&coroutine);
  coroutine.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
  coroutine.uc_link = &caller;
  makecontext(&coroutine, work, 0);
  swapcontext(&caller, &coroutine);
}
