// The child of a `fork` has one thread, and must not wait for the others.
// out: 8
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "list.h"

static atomic_int is_done;

static void* churn(void* unused) {
  while (!is_done) count_down(5);
  return unused;
}

int main(void) {
  pthread_t threads[2];
  for (int i = 0; i < 2; i++) pthread_create(&threads[i], 0, churn, 0);
  List list = count_down(10);
  int right = 0;
  for (int i = 0; i < 8; i++) {
    pid_t child = fork();
    if (child == 0) {
      rw_collect();
      _exit((int)sum(cons(1, list)));
    }
    int status = 0;
    waitpid(child, &status, 0);
    right += WEXITSTATUS(status) == 56;
  }
  is_done = 1;
  for (int i = 0; i < 2; i++) pthread_join(threads[i], 0);
  printf("%d\n", right);
}
