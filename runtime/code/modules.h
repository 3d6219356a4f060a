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

// Whether a host (host.h) loaded the program, as opposed to its being an executable of its own.
bool is_hosted();
// For a program that was linked with its own copy of the runtime, and then loaded by a host.
void note_loaded_by_host();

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

// Whether any module has a statepoint, or may have. This reads them all.
bool may_have_statepoints();

// The variables named llvm_gc_root_chain, in the modules that have been read so far. There is
// usually just one, but a library may keep its own. New ones are added at the end.
std::span<const Address* const> shadow_stack_heads();

// The different formats that the objects of the loaded files state.
std::span<const ValueFormat> stated_value_formats();

// The globals that the compiler has listed as roots.
std::span<const std::span<const global_roots::Run>> tables_of_global_roots();

// The thread-local variables that the compiler has listed as roots. Each `address` is an offset
// from a thread's thread pointer, and wraps around.
std::span<const global_roots::Run> thread_local_roots();

// "the thread-local @cache+8", for such an offset.
std::string name_thread_local(Address offset);

// Whether any object was compiled with write barriers. These two refresh the modules first.
bool wants_generations();
// A message that names some code that may store references and has no barriers, if there is any.
// It is quick if nothing has been loaded since the last call.
std::optional<std::string> find_code_without_barriers();

// The name of the shared library that an address lies in, or "".
std::string library_at(Address address);

// All the words in which the program and its libraries have their variables.
std::vector<std::span<const Address>> words_of_globals();

// "the static object @empty" or "the code at @f" for an address in one of those, or else "".
std::string name_static(Address address);

// "the global @list", "the global @table+16", or "the global at 0x4010" if it has no name. A root
// that is in no module at all is named as one that the program registered.
std::string name_global(Address address);

}  // namespace rootwalk::runtime
