// A handler that polls interrupts a thread that runs, or that sleeps, while another collects.
// out: 1 1
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

#include "list.h"

static atomic_int is_done;
static atomic_int handled;

static void handle(int signal) {
  (void)signal;
  for (volatile int i = 0; i < 100; i++) continue;
  handled++;
}

static void* work(void* unused) {
  long is_right = 1;
  List list = count_down(10);
  while (!is_done) {
    is_right &= sum(list) + sum(count_down(3)) == 61;
    usleep(10);
  }
  (void)unused;
  return (void*)is_right;
}

int main(void) {
  sigaction(SIGUSR1, &(struct sigaction){.sa_handler = handle}, 0);
  pthread_t thread;
  pthread_create(&thread, 0, work, 0);
  while (handled < 50) {
    pthread_kill(thread, SIGUSR1);
    rw_collect();
  }
  is_done = 1;
  void* is_right = 0;
  pthread_join(thread, &is_right);
  printf("%ld\n%d\n", (long)is_right, handled >= 50);
}
