// A section's variables lie in the order of the file, and an empty one takes no room.
// out: 1 2 3
#include "rootwalk.h"
#define ENTRY __attribute__((used, section("entries")))
ENTRY long first = 1, none[0] = {}, second = 2, third = 3;
extern long __start_entries[], __stop_entries[];
int main(void) {
  for (long* at = __start_entries; at < __stop_entries; ++at) rw_print_i64(*at);
}
