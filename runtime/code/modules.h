// From an address to what the program has there: a function and its stack map record, or a global.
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
// unloads so far. When that changes, every CodePoint in a library is void, since other code may now
// be at its address.
std::uint64_t refresh_modules();

// These take logarithmic time. A stack walk goes through stack/walk.cpp, which keeps the
// answers.
CodePoint find_call(Address return_address);
CodePoint find_instruction(Address address);  // It has no record.

// Why the record that find_call gives, or its lack of one, can't be believed. A report still wants
// the rest of what is known.
std::optional<std::string> doubt_about_record(Address return_address);

// Every call whose record has this id, in all modules that may have one. Throws std::runtime_error
// if the stack maps of one can't be read.
std::vector<CodePoint> find_calls_with_id(std::uint64_t id);

// Of the modules that have been read so far.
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
