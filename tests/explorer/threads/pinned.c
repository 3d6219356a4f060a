// A thread waits on a mutex that is in an object, and keeps another object in a thread-local
// variable. Once it has ended, nothing pins the first.
#include <pthread.h>
#include <rootwalk.h>

typedef long RW_GC* Box;
struct Guarded {
  Box box;
  pthread_mutex_t lock;
};

static struct Guarded RW_GC* guarded;
static _Thread_local Box own;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static _Atomic int stage;

static void* waiter(void* argument) {
  own = rw_alloc(0, sizeof(long));
  pthread_mutex_lock((pthread_mutex_t*)&guarded->lock);
  stage = 1;
  while (stage != 2) pthread_cond_wait(&changed, (pthread_mutex_t*)&guarded->lock);
  pthread_mutex_unlock((pthread_mutex_t*)&guarded->lock);
  return *own == 0 ? argument : &changed;
}

int main(void) {
  guarded = rw_alloc(1, sizeof(pthread_mutex_t));
  Box box = rw_alloc(0, sizeof(long));
  guarded->box = box;
  pthread_t thread;
  pthread_create(&thread, 0, waiter, 0);
  while (stage != 1) continue;
  pthread_mutex_lock((pthread_mutex_t*)&guarded->lock);  // Now the other is surely waiting.
  pthread_mutex_unlock((pthread_mutex_t*)&guarded->lock);
  rw_collect();
  box = rw_alloc(0, sizeof(long));  // This one lies elsewhere, and so can move.
  guarded->box = box;
  rw_collect();
  stage = 2;
  pthread_cond_signal(&changed);
  pthread_join(thread, 0);
  rw_collect();
  return (int)*guarded->box;
}
