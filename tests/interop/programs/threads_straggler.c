// A call through a pointer is no transition, so the collection can never begin.
// environment: ROOTWALK_SAFEPOINT_SECONDS=1
// status: 7
// err: thread 2 has reached no safepoint in the 1 second since thread 1 asked it to
// err: it is in a call of foreign code that is no GC transition
// err: @wait_for_ever
#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

#include "rootwalk.h"

static atomic_int has_started;
static int (*volatile unknown)(void) = pause;

static void* wait_for_ever(void* unused) {
  has_started = 1;
  unknown();
  return unused;
}

int main(void) {
  pthread_t thread;
  pthread_create(&thread, 0, wait_for_ever, 0);
  while (!has_started) continue;
  usleep(100000);
  rw_collect();
}
