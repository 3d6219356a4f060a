// `read` puts a young object's address in an old one, and no barrier follows it.
// options: --collector=generational
// status: 3
// err: must be followed by rw_remember
#include <unistd.h>

#include "list.h"

int main(void) {
  List old = cons(1, 0);
  rw_collect();
  int ends[2];
  List young = cons(2, 0);
  if (pipe(ends) != 0 || write(ends[1], (void*)&young, sizeof(long)) < 0) return 1;
  if (read(ends[0], (void*)&old->next, sizeof(long)) < 0) return 1;
  for (int i = 0; i < 200000; i++) cons(i, 0);
  return (int)old->next->value;
}
