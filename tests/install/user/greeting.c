// Ordinary C that uses the installed header.
#include <rootwalk.h>

__attribute__((constructor)) static void greet(void) { rw_print_i64(42); }
