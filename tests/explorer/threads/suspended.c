// A coroutine collects while main is suspended, and then main while the coroutine is.
#include <rootwalk.h>
#include <ucontext.h>

static ucontext_t outer;
static ucontext_t inner;
static char stack[1 << 16];
static long seen = 1;

static void coroutine(void) {
  long RW_GC* mine = rw_alloc(0, sizeof(long));
  rw_collect();
  rw_suspend((void*)swapcontext, &inner, &outer);
  seen = *mine;
}

int main(void) {
  getcontext(&inner);
  inner.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
  inner.uc_link = &outer;
  makecontext(&inner, coroutine, 0);
  long RW_GC* mine = rw_alloc(0, sizeof(long));
  rw_suspend((void*)swapcontext, &outer, &inner);
  rw_collect();
  rw_suspend((void*)swapcontext, &outer, &inner);
  return (int)(seen + *mine);
}
