// Reading a module from LLVM's textual IR, and deciding whether to accept it. docs/input.md says
// what is accepted.
//
// `parse` (ir/parse/) checks only what it needs to build the module. `verify` (ir/rules/) checks
// the rest, and can be run again after any pass.
#pragma once

#include <memory>
#include <string_view>

#include "ir/diagnostic.h"
#include "ir/module.h"

namespace rootwalk::ir {

// Throws at the first syntax error, undefined name, mismatched type or unsupported construct.
Module parse(std::shared_ptr<const Source> source, Diagnostics& warnings);

// Throws at the first broken rule, such as a use that its definition does not dominate. Every later
// stage relies on these rules.
void verify(const Module& module);

// What a module's target triple and data layout say about the machine that it was made for
// (ir/data_layout.cpp).

// Throws if the layout disagrees with x86-64 about one of the module's types. The message points at
// `position`.
void check_data_layout(const Module& module, Position position);

// Whether the triple names x86-64, or no processor at all.
bool is_for_x86_64(std::string_view triple);

// Whether the module was also made for Linux's C library, or for none in particular.
bool is_for_x86_64_linux(std::string_view triple);

bool is_for_windows(std::string_view triple);

}  // namespace rootwalk::ir
