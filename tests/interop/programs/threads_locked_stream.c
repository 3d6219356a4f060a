// A thread collects while it holds stdout's lock, for which another waits in printf.
// out: 1 2
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

#include "rootwalk.h"

typedef struct Node RW_GC* List;
struct Node {
  List next;
  long value;
};

static List cons(long value, List next) {
  List node = rw_alloc(1, sizeof(long));
  node->next = next;
  node->value = value;
  return node;
}

static void* speak(void* unused) {
  List node = cons(2, 0);
  printf("%s", "");
  printf("%ld\n", node->value);
  return unused;
}

int main(void) {
  flockfile(stdout);
  pthread_t thread;
  pthread_create(&thread, 0, speak, 0);
  usleep(2000);
  rw_collect();
  printf("%ld\n", cons(1, 0)->value);
  funlockfile(stdout);
  pthread_join(thread, 0);
}
