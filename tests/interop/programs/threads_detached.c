// Detached threads come and go, readers and a writer share a list, and one never ends.
// out: 6
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <unistd.h>

#include "list.h"

static pthread_rwlock_t lock = PTHREAD_RWLOCK_INITIALIZER;
static sem_t done;
static List shared;

static void* add_one(void* stays) {
  pthread_rwlock_rdlock(&lock);
  List seen = cons(sum(shared), 0);
  pthread_rwlock_unlock(&lock);
  pthread_rwlock_wrlock(&lock);
  rw_collect();
  shared = cons(seen->value <= sum(shared), shared);
  pthread_rwlock_unlock(&lock);
  sem_post(&done);
  if (stays) pause();
  return 0;
}

int main(void) {
  sem_init(&done, 0, 0);
  for (long i = 0; i < 6; i++) {
    pthread_t thread;
    pthread_create(&thread, 0, add_one, (void*)(long)(i == 0));
    pthread_detach(thread);
  }
  for (int i = 0; i < 6; i++) sem_wait(&done);
  rw_collect();
  printf("%ld\n", sum(shared));
}
