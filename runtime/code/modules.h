// From an address in the code to its function's name and its stack map record.
//
// A *module* is code that a host registered, or a file that the system loaded. Nothing in memory
// says where a file's stack maps are, so the file is read again, when an address in it first
// comes up.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "runtime/host.h"

namespace rootwalk::runtime {

void add_hosted_module(LoadedModule module);

// These take logarithmic time. A stack walk goes through stack/call_site.h, which keeps the
// answers.
CodePoint find_call(Address return_address);
CodePoint find_instruction(Address address);  // It has no record.

// Every call whose record has this id, in all modules.
std::vector<CodePoint> find_calls_with_id(std::uint64_t id);

// These two speak of the modules that have been read so far. One that can't be read is taken to
// have no records, so that a report can still look up its addresses.
bool has_any_stack_map();
std::optional<std::string> problem_with_stack_maps();

}  // namespace rootwalk::runtime
