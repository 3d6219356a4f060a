// The two ways for a program to print without declaring printf.
#include <cinttypes>
#include <cstdio>

#include "runtime/process.h"
#include "runtime/rootwalk.h"

// A program that only prints must start the runtime too, or a crash would lose its output. This
// reference makes the linker take the code for that out of the archive: see process.h.
[[gnu::used]] static constexpr auto link_the_start = &rootwalk::runtime::start_runtime;

void rw_print_i64(std::int64_t value) { std::printf("%" PRId64 "\n", value); }

void rw_print_f64(double value) { std::printf("%.6f\n", value); }
