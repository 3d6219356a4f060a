// usage: PROGRAM BLOCKS THREADS
// Runs a kernel of programs/ on this machine, a block at a time, and prints what it leaves in
// `out`.
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

void kernel(long* out, int n);

_Thread_local int THREAD;
int THREADS, BLOCK, BLOCKS;
static pthread_barrier_t barrier;
static long out[512];

void __syncthreads(void) { pthread_barrier_wait(&barrier); }

static void* run(void* thread) {
  THREAD = (int)(long)thread;
  kernel(out, 4);
  return NULL;
}

int main(int count, char** words) {
  pthread_t threads[64];
  if (count != 3) return 2;
  BLOCKS = (int)strtol(words[1], NULL, 10);
  THREADS = (int)strtol(words[2], NULL, 10);
  pthread_barrier_init(&barrier, NULL, THREADS);
  for (BLOCK = 0; BLOCK < BLOCKS; ++BLOCK) {
    for (long at = 0; at < THREADS; ++at) pthread_create(&threads[at], NULL, run, (void*)at);
    for (long at = 0; at < THREADS; ++at) pthread_join(threads[at], NULL);
  }
  for (int at = 0; at < 512; ++at) printf("%ld\n", out[at]);
}
