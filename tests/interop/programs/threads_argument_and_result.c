// A list goes to each thread as its argument, and another comes back by a return or pthread_exit.
// out: 104 106 108
#include <pthread.h>
#include <stdio.h>

#include "list.h"

static void* extend(void* argument) {
  rw_collect();
  List list = cons(sum((List)argument), 0);
  rw_collect();
  list = cons(((List)argument)->next->value, list);
  if (((List)argument)->value == 2) pthread_exit((void*)cons(((List)argument)->value + 2, list));
  return (void*)cons(((List)argument)->value + 2, list);
}

int main(void) {
  pthread_t threads[3];
  for (int i = 0; i < 3; i++)
    pthread_create(&threads[i], 0, extend, (void*)cons(i + 1, cons(50, 0)));
  for (int i = 0; i < 3; i++) {
    rw_collect();
    void* result;
    pthread_join(threads[i], &result);
    List list = (List)result;
    rw_collect();
    printf("%ld\n", sum(list));
  }
}
