// The two ways for a program to print without declaring printf.
#include <cinttypes>
#include <cstdio>

#include "runtime/rootwalk.h"

void rw_print_i64(std::int64_t value) { std::printf("%" PRId64 "\n", value); }

void rw_print_f64(double value) { std::printf("%.6f\n", value); }
