// From an address to what the program has there: a function and its stack map record, or a global.
//
// The stack walk finds the return address 0x40112c. `find_call` finds the module that holds it; in
// that, the function, @main at 0x401100; and the record whose return offset is 0x2c.
//
// A *module* is code that a host registered, or a file that the system loaded. Its stack maps and
// its names are read when an address in it first comes up.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "runtime/host.h"

namespace rootwalk::runtime {

void add_hosted_module(LoadedModule module);

// Takes in the libraries that were loaded or unloaded since the last call. Returns the number of
// unloads so far. When that changes, every CodePoint in a library is invalid, since other code may
// now be at its address.
std::uint64_t refresh_modules();

// These search sorted tables. The stack walk asks once for each address, and keeps the answer.
CodePoint find_call(Address return_address);
CodePoint find_instruction(Address address);  // It has no record.

// A message if what find_call says of the record can't be believed: the module's stack maps are
// unreadable, or two of its records disagree. find_call itself never fails, since reports use it.
std::optional<std::string> doubt_about_record(Address return_address);

// Every call whose record has this id, in all modules that may have one. Throws std::runtime_error
// if the stack maps of one can't be read.
std::vector<CodePoint> find_calls_with_id(std::uint64_t id);

// Whether any of the modules that have been read so far has one.
bool has_any_stack_map();

// The globals that the compiler has listed as roots.
std::span<const std::span<const global_roots::Run>> tables_of_global_roots();

// The name of the shared library that an address lies in, or "".
std::string library_at(Address address);

// All the words in which the program and its libraries have their variables.
std::vector<std::span<const Address>> words_of_globals();

// "the global @list", "the global @table+16", or "the global at 0x4010" if it has no name. A root
// that is in no module at all is named as one that the program registered.
std::string name_global(Address address);

}  // namespace rootwalk::runtime
