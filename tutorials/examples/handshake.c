// @main collects while one thread spins and another is blocked. To see that one handshake, and no
// collections for stress:
//
//   rootwalk run --gc-log tutorials/examples/handshake.c
//   rootwalk viz --run --gc-stress=1000000000 tutorials/examples/handshake.c -o handshake.html
//
#include <pthread.h>
#include <rootwalk.h>
#include <stdatomic.h>
#include <stdio.h>

typedef long RW_GC* Box;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static int is_sleeping;
static atomic_int is_spinning;
static atomic_int is_over;

static Box box(long value) {
  Box result = rw_alloc(0, sizeof(long));
  *result = value;
  return result;
}

// It waits in the C library, where it can't poll. Nobody has to wait for it.
static void* sleeper(void* unused) {
  Box mine = box(20);
  pthread_mutex_lock(&lock);
  is_sleeping = 1;
  pthread_cond_signal(&changed);
  while (!is_over) pthread_cond_wait(&changed, &lock);
  pthread_mutex_unlock(&lock);
  printf("the sleeper has %ld\n", *mine);
  return unused;
}

// Its loop makes no call, so only the poll that the compiler adds can stop it.
static void* spinner(void* unused) {
  Box mine = box(30);
  do {
    is_spinning = 1;
  } while (is_over < 2);
  printf("the spinner has %ld\n", *mine);
  return unused;
}

int main(void) {
  Box mine = box(10);
  pthread_t threads[2];
  pthread_mutex_lock(&lock);
  pthread_create(&threads[0], NULL, sleeper, NULL);
  while (!is_sleeping) pthread_cond_wait(&changed, &lock);
  pthread_create(&threads[1], NULL, spinner, NULL);
  while (!is_spinning) continue;

  rw_collect();  // All three boxes move.

  is_over = 1;
  pthread_cond_signal(&changed);
  pthread_mutex_unlock(&lock);
  pthread_join(threads[0], NULL);
  is_over = 2;
  pthread_join(threads[1], NULL);
  printf("main has %ld\n", *mine);
  return 0;
}
