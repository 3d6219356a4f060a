// rw_call_blocking makes a transition of a call that the compiler doesn't know to block.
// out: 55 1
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>

#include "list.h"

static void* (*volatile unknown)(void*) = (void* (*)(void*))sem_wait;
static sem_t RW_GC* gate;

static void* waiter(void* unused) {
  List list = count_down(10);
  rw_call_blocking(unknown, (void*)gate);
  printf("%ld\n", sum(list));
  return unused;
}

int main(void) {
  gate = rw_alloc(0, sizeof(sem_t));
  sem_init((sem_t*)gate, 0, 0);
  pthread_t thread;
  pthread_create(&thread, 0, waiter, 0);
  for (int i = 0; i < 50; i++) rw_collect();
  sem_post((sem_t*)gate);
  printf("%d\n", pthread_join(thread, 0) == 0);
}
