// From an address in the code to its function's name and its stack map record.
//
// A *module* is code that a host registered, or a file that the system loaded. Nothing in memory
// says where a file's stack maps are, so the file is read again, when an address in it first
// comes up.
#pragma once

#include <cstdint>
#include <vector>

#include "runtime/host.h"

namespace rootwalk::runtime {

void add_hosted_module(LoadedModule module);

// Takes logarithmic time; stack walks go through call_site.h, which remembers the answers.
CodePoint find_code(Address address, bool is_return_address);

inline CodePoint find_call(Address return_address) { return find_code(return_address, true); }
inline CodePoint find_instruction(Address address) { return find_code(address, false); }

// Among the modules that an address has come up in so far.
bool has_any_stack_map();

// Every record with this id, in all modules.
std::vector<CodePoint> find_records(std::uint64_t id);

}  // namespace rootwalk::runtime
