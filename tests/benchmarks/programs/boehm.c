// rw_alloc on Boehm's collector, which finds roots by guessing and moves nothing. It prints its
// pauses as ROOTWALK_GC_STATS does. They leave out its sweeping, which is done while allocating.
#include <gc.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { most_pauses = 1 << 16 };
static double* pauses;  // From malloc, where the collector doesn't look.
static int pause_count;

static double microseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

static void observe(GC_EventType event) {
  if (pause_count == most_pauses) abort();
  if (event == GC_EVENT_START) pauses[pause_count] = -microseconds();
  if (event == GC_EVENT_END) pauses[pause_count++] += microseconds();
}

static int compare(const void* a, const void* b) {
  return (*(const double*)a > *(const double*)b) - (*(const double*)a < *(const double*)b);
}

__attribute__((constructor)) static void start(void) {
  pauses = calloc(most_pauses, sizeof *pauses);
  GC_INIT();
  GC_set_on_collection_event(observe);
}

__attribute__((destructor)) static void print_pauses(void) {
  qsort(pauses, pause_count, sizeof *pauses, compare);
  double total = 0;
  for (int i = 0; i < pause_count; i++) total += pauses[i];
  fprintf(stderr, "[gc] %d pauses: total %.1f us, median %.1f us, longest %.1f us\n", pause_count,
          total, pauses[pause_count / 2], pauses[pause_count > 0 ? pause_count - 1 : 0]);
}

void* rw_alloc(int64_t pointer_fields, int64_t raw_bytes) {
  return GC_MALLOC(8 * pointer_fields + raw_bytes);
}
