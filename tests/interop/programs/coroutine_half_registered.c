// `main` switches away without rw_suspend, so its frames are hidden when the coroutine collects.
// status: 3
// err: rw_suspend
#include <ucontext.h>

#include "list.h"

static ucontext_t outer, inner;
static char stack[1 << 16];

static void coroutine(void) {
  rw_suspend((void*)swapcontext, &inner, &outer);
  rw_collect();
}

int main(void) {
  getcontext(&inner);
  inner.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
  inner.uc_link = &outer;
  makecontext(&inner, coroutine, 0);
  List list = count_down(10);
  rw_suspend((void*)swapcontext, &outer, &inner);
  swapcontext(&outer, &inner);
  return (int)sum(list);
}
