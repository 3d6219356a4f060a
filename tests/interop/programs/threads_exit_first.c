// `main` returns while other threads are still collecting.
// out: 55
#include <pthread.h>
#include <stdio.h>

#include "list.h"

static void* churn(void* unused) {
  while (sum(count_down(10)) == 55) rw_collect();
  return unused;
}

int main(void) {
  pthread_t thread;
  for (int i = 0; i < 3; i++) pthread_create(&thread, 0, churn, 0);
  for (int i = 0; i < 20; i++) rw_collect();
  printf("%ld\n", sum(count_down(10)));
}
