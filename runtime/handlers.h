// What is behind the functions of rootwalk.h, in the program's terms: addresses and registers.
//
// Natively a stub in assembly, or a line of C++, leads from `rw_collect` to `rootwalk_on_collect`.
// The simulator has *doors* that lead to the same place (simulator/doors.cpp).
#pragma once

#include <cstdint>

#include "runtime/events.h"

namespace rootwalk::runtime {

struct Registers;  // In stack/walk.h.

// These read their arguments from the caller's registers, and may change any of them.
extern "C" {
void rootwalk_on_alloc(Registers& registers);
void rootwalk_on_collect(Registers& registers);
void rootwalk_on_safepoint(Registers& registers);
void rootwalk_on_update_roots(Registers& registers);
void rootwalk_on_update_all_roots(Registers& registers);
void rootwalk_on_print_deopt_state(Registers& registers);
void rootwalk_on_deoptimize(Registers& registers);
// Answers in r10: the bytes of arguments on the stack, or -1 if the call needs no transition.
void rootwalk_on_foreign_call(Registers& call);
void rootwalk_on_foreign_return();
}

// The fast paths. If the first gives 0, or the second true, it takes the handler above.
Address allocate_quickly(std::int64_t pointer_fields, std::int64_t raw_bytes);
bool needs_slow_poll();

void add_root(Address slot);
void remove_root(Address slot);
void remember(Address address, std::int64_t bytes);
void audit_store(Address address, std::int64_t bytes);
void patch_call(std::int64_t id, std::int64_t bytes, Address target);

// The unwinding that comes between these two is the system's.
void begin_throw(Registers& registers);
[[noreturn]] void stop_on_uncaught_throw(Registers& registers);
Address catch_payload(Address return_address);

}  // namespace rootwalk::runtime
