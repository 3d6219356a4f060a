// Many threads with deep, small stacks. They start late, and are still collecting when main exits.
#include <pthread.h>
#include <rootwalk.h>

enum { thread_count = 40, depth = 9, stack_bytes = 1 << 14 };

static pthread_barrier_t all_deep;
static _Atomic int collections;

static long descend(int levels) {
  long RW_GC* mine = rw_alloc(0, sizeof(long));
  if (levels > 0) return descend(levels - 1) + *mine;
  pthread_barrier_wait(&all_deep);
  while (*mine == 0) {
    rw_collect();
    ++collections;
  }
  return 0;
}

static void* work(void* argument) { return descend(depth) == 0 ? argument : &all_deep; }

int main(void) {
  for (int i = 0; i < 35; ++i) rw_collect();
  pthread_attr_t small;
  pthread_attr_init(&small);
  pthread_attr_setstacksize(&small, stack_bytes);
  pthread_barrier_init(&all_deep, 0, thread_count);
  for (int i = 0; i < thread_count; ++i) {
    pthread_t thread;
    if (pthread_create(&thread, &small, work, 0) != 0) return 1;
  }
  while (collections < 5) continue;
  return 0;
}
