// The reports on a program that crashes, which read the same on either system.
#pragma once

#include <span>

#include "runtime/events.h"

namespace rootwalk::runtime {

namespace crash {
inline constexpr const char* bad_access = "invalid memory access (SIGSEGV)";
inline constexpr const char* bus_error = "invalid memory access (SIGBUS)";
inline constexpr const char* division = "integer division by zero, or one that overflows (SIGFPE)";
inline constexpr const char* trap =
    "reached `unreachable`, a trap or an illegal instruction (SIGILL)";
inline constexpr const char* breakpoint = "reached a trap (SIGTRAP)";
inline constexpr const char* abort = "aborted (SIGABRT)";
}  // namespace crash

// For a load, a store or a jump that faulted. The sixteen registers are by DWARF number.
[[noreturn]] void stop_on_bad_access(Address address, std::span<const Address> registers);

void catch_fatal_signals();  // In linux/start.cpp.

}  // namespace rootwalk::runtime
