// Reading a module from LLVM's textual IR, and deciding whether to accept it. docs/input.md says
// what is accepted.
//
// `parse` (ir/parse/) checks only what it needs to build the module. `verify` (ir/rules/) checks
// the rest, and can be run again after any pass.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ir/diagnostic.h"
#include "ir/module.h"

// The sizes past which input is refused. Each is well above what real files bring.
namespace rootwalk::limits {

inline constexpr std::uint64_t file_bytes = 256U << 20;
inline constexpr std::uint32_t nesting = 256;  // Of types, constants and metadata.
inline constexpr std::uint32_t integer_bits = 128;
inline constexpr std::uint32_t vector_lanes = 1024;
inline constexpr std::uint32_t scalars_in_value = 4096;  // Of a struct or array held as one value.
inline constexpr std::uint32_t parts_in_value = 16384;   // Its members at every depth, even empty.
inline constexpr std::uint64_t data_bytes = 1U << 30;    // Of all of a module's globals.
inline constexpr std::uint32_t global_root_runs = 1U << 22;  // See emit/image.h.
inline constexpr std::uint32_t frame_bytes = 1U << 30;
inline constexpr std::uint32_t sled_bytes = 1U << 16;  // Of nops that stand in for a call.

}  // namespace rootwalk::limits

namespace rootwalk::ir {

// Throws at the first syntax error, undefined name, mismatched type or unsupported construct.
Module parse(std::shared_ptr<const Source> source, Diagnostics& warnings,
             Target target = Target::X64);

// Throws at the first broken rule, such as a use that its definition does not dominate. Every later
// stage relies on these rules.
void verify(const Module& module);
// Parts of that, for `parse_for_checking`.
void verify(const Module& module, const Function& function);
void verify_globals(const Module& module);

// A function or a global that has an unsupported construct.
struct Skipped {
  std::string name;
  Diagnostic reason;
};

// Parses and verifies a module for analysis only, without what it has to skip (parse/recovery.cpp).
Module parse_for_checking(std::shared_ptr<const Source> source, Diagnostics& warnings,
                          std::vector<Skipped>& skipped);

// ---- The machine that a module was made for (ir/data_layout.cpp) ----

// Throws if its data layout disagrees with x86-64 about one of the module's types. The message
// points at `position`.
void check_data_layout(const Module& module, Position position);

// Whether the triple names x86-64, or no processor at all.
bool is_for_x86_64(std::string_view triple);

// Whether the module was also made for Linux's C library, or for none in particular.
bool is_for_x86_64_linux(std::string_view triple);

bool is_for_windows(std::string_view triple);

// ---- The rules that `verify` applies to one instruction after another (ir/rules/) ----
//
// Each function throws at the first rule that is broken.

// The types of any instruction but a call, gc.result or gc.relocate. It need not be part of the
// function yet.
void check_operation(const Module& module, const Function& function, const Value& value,
                     std::span<const ValueId> operands);

// A call or invoke. `next` is the instruction after it, if there is one.
void check_call(const Module& module, const Function& function, ValueId call, ValueId next);

// A gc.result or gc.relocate. `statepoints` is from `statepoints_of_tokens`.
void check_projection(const Module& module, const Function& function, ValueId projection,
                      const Table<ValueId, ValueId>& statepoints);

// The attributes of a parameter or argument of the given type.
void check_passing(const Module& module, const Attributes& attributes, TypeId type,
                   Position position);

// Refuses a type with an `x86_fp80` in it, where more would be done with one than to move it.
inline void refuse_x87(const Module& module, TypeId type, Position position) {
  if (!module.types[type].holds_x87) return;
  throw Error(position,
              "unsupported use of 'x86_fp80': a `long double` can be loaded and stored, but not "
              "computed with, passed or returned");
}

// Refuses a `va_list` in a module that was made for a machine that lays one out differently.
void check_va_list_target(const Module& module, Position position);

// Refuses a vector argument or result that another compiler's code would look for elsewhere.
void check_wide_vectors(const Module& module);

}  // namespace rootwalk::ir
