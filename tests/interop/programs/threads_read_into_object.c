// The kernel fills an object, piece by piece, while another thread collects.
// out: pinned
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

#include "rootwalk.h"

static int ends[2];

static void read_all(char* place, long count) {
  for (long done = 0; done < count;) done += read(ends[0], place + done, count - done);
}

static void* listen(void* unused) {
  char RW_GC* buffer = rw_alloc(0, 8);
  char* text = (char*)buffer;
  read_all(text, 6);
  puts((char*)buffer);
  return unused;
}

int main(void) {
  if (pipe(ends) != 0) return 1;
  pthread_t thread;
  pthread_create(&thread, 0, listen, 0);
  for (const char* letter = "pinned"; *letter; letter++) {
    usleep(300);
    rw_collect();
    write(ends[1], letter, 1);
  }
  pthread_join(thread, 0);
}
