// Generators keep lists on their own stacks. One wakes up on another thread, and one is abandoned.
// out: 55 110 55 165
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>

#include "list.h"

enum { stack_size = 1 << 16 };
typedef struct {
  ucontext_t own, caller;
  long yielded;
  char stack[stack_size];
} Generator;

static void generate(Generator* self) {
  List list = count_down(10);
  for (;;) {
    rw_collect();
    self->yielded += sum(list);
    rw_suspend((void*)swapcontext, &self->own, &self->caller);
  }
}

static Generator* make_generator(void) {
  Generator* made = calloc(1, sizeof *made);
  getcontext(&made->own);
  made->own.uc_stack = (stack_t){.ss_sp = made->stack, .ss_size = stack_size};
  makecontext(&made->own, (void (*)(void))generate, 1, made);
  return made;
}

static void* print_next(void* argument) {
  Generator* generator = argument;
  List mine = count_down(4);
  rw_suspend((void*)swapcontext, &generator->caller, &generator->own);
  rw_collect();
  printf("%ld\n", generator->yielded + sum(mine) - 10);
  return 0;
}

int main(void) {
  Generator* kept = make_generator();
  print_next(kept);
  pthread_t thread;
  pthread_create(&thread, 0, print_next, kept);
  pthread_join(thread, 0);

  Generator* dropped = make_generator();
  print_next(dropped);
  rw_remove_stack(dropped->stack, stack_size);
  explicit_bzero(dropped, sizeof *dropped);
  free(dropped);
  print_next(kept);
}
