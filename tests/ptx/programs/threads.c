// Several blocks of several threads: their indices, shared memory, barriers and atomics.
#include "gpu.h"

int in_shared(SHARED int* items, int at);
int anywhere(int* items, int at);
void in_global(GLOBAL long* place, long value);
int in_local(LOCAL int* item);

#ifdef CALLEES
int in_shared(SHARED int* items, int at) { return items[at]; }
int anywhere(int* items, int at) { return items[at]; }
void in_global(GLOBAL long* place, long value) { *place = value; }
int in_local(LOCAL int* item) { return ++*item; }
#else
static SHARED int tile[8];
static unsigned flags;

KERNEL void kernel(long* out, int n) {
  int me = BLOCK * THREADS + THREAD;
  tile[THREAD] = me * me + n;
  __syncthreads();
  int next = (THREAD + 1) % THREADS;
  int* generic = (int*)tile;
  int sum =
      in_shared(tile, next) + anywhere((int*)&tile[1], 1) + in_shared((SHARED int*)generic, 0);
  in_local((LOCAL int*)&sum);
  in_global((GLOBAL long*)out + 8 + me, sum * BLOCKS);

  __atomic_fetch_add(&out[0], me, __ATOMIC_RELAXED);
  __atomic_fetch_sub(&out[1], 2, __ATOMIC_SEQ_CST);
  __atomic_fetch_max(&out[2], me % 7, __ATOMIC_RELAXED);
  __atomic_fetch_or(&flags, 1u << me, __ATOMIC_RELEASE);
  __sync_val_compare_and_swap(&out[3], 0, 5);
  __atomic_exchange_n(&out[4], n, __ATOMIC_ACQ_REL);
  __syncthreads();
  __atomic_store_n(&out[5], __atomic_load_n(&flags, __ATOMIC_ACQUIRE), __ATOMIC_SEQ_CST);
}
#endif
