// status: 7
// err: second thread
#include <pthread.h>

#include "rootwalk.h"
static void* work(void* unused) {
  rw_alloc(0, 8);
  return unused;
}
int main(void) {
  pthread_t thread;
  rw_alloc(0, 8);
  pthread_create(&thread, 0, work, 0);
  pthread_join(thread, 0);
}
