// A second thread sleeps until main has collected. It calls sem_wait through a pointer, so the
// compiler can't know that the call blocks, and the collection never begins:
//
//   ROOTWALK_SAFEPOINT_SECONDS=1 rootwalk run tutorials/examples/deaf.c
//
#include <pthread.h>
#include <rootwalk.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdio.h>

static atomic_int has_started;
static sem_t over;
static int (*volatile wait_for)(sem_t*) = sem_wait;

static void* sleeper(void* unused) {
  has_started = 1;
  wait_for(&over);
  return unused;
}

int main(void) {
  pthread_t thread;
  sem_init(&over, 0, 0);
  pthread_create(&thread, NULL, sleeper, NULL);
  while (!has_started) continue;
  rw_collect();
  sem_post(&over);
  pthread_join(thread, NULL);
  puts("done");
  return 0;
}
