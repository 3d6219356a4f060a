// Types as text.
#pragma once

#include <cstdint>
#include <string>

#include "ir/printer.h"

namespace rootwalk::ir {

std::string spell_type(const Module& module, TypeId type, Style style);
std::string spell_struct_body(const Module& module, const Type& type, Style style);

// `{ members }` or `<{ members }>`, for a struct's type and its constants alike.
std::string in_braces(const std::string& members, const Type& structure);
// ` addrspace(1)`, or nothing for address space 0.
std::string spell_address_space(std::uint32_t space);

// The suffix that tells an intrinsic's overloads apart: `p1`, `v2p1`, `i64`.
std::string mangle(const Module& module, TypeId type);

}  // namespace rootwalk::ir
