// A thread leaves a deep call by longjmp, and a destructor allocates as the thread ends.
// out: 5 6
#include <pthread.h>
#include <setjmp.h>
#include <stdio.h>

#include "list.h"

static pthread_key_t key;
static List last_words;

static void say_goodbye(void* value) {
  List node = cons((long)value, 0);
  rw_collect();
  last_words = node;
}

static void descend(jmp_buf* way_out, List path) {
  if (sum(path) < 5) descend(way_out, cons(1, path));
  rw_collect();
  longjmp(*way_out, 1);
}

static void* jump(void* unused) {
  volatile List kept = cons(5, 0);
  jmp_buf way_out;
  if (setjmp(way_out) == 0) descend(&way_out, 0);
  rw_collect();
  printf("%ld\n", kept->value);
  pthread_setspecific(key, (void*)6);
  return unused;
}

int main(void) {
  pthread_key_create(&key, say_goodbye);
  pthread_t thread;
  pthread_create(&thread, 0, jump, 0);
  pthread_join(thread, 0);
  rw_collect();
  printf("%ld\n", last_words->value);
}
