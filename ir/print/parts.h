// The pieces of text that the printer's three files share.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "ir/printer.h"

namespace rootwalk::ir {

// operands.cpp

// With escapes, so that any bytes read back the same.
std::string in_quotes(std::string_view bytes);
std::string spell_type(const Module& module, TypeId type, Style style);
std::string spell_struct_body(const Module& module, const Type& type, Style style);
// ` addrspace(1)`, or nothing for address space 0.
std::string spell_address_space(std::uint32_t space);
// The suffix that tells an intrinsic's overloads apart: `p1`, `v2p1`, `i64`.
std::string mangle(const Module& module, TypeId type);
std::string spell_constant(const Module& module, ValueId constant, Style style);
std::string spell_typed_constant(const Module& module, ValueId constant, Style style);

// instructions.cpp

// Those of an instruction's annotations that LLVM allows on it.
Annotations printed_annotations(const Module& module, const Function& function, ValueId value);
// The declaration that a statepoint, gc.result or gc.relocate needs. Empty for other instructions.
std::string gc_intrinsic_declaration(const Module& module, const Function& function, ValueId value);
// Throws if the function does something that LLVM's text has no way to write.
void require_llvm_spelling(const Module& module, const Function& function);

// module.cpp. Each text is empty, or starts with a space.

std::string spell_convention(CallingConvention convention);
std::string spell_value_attributes(const Module& module, const Attributes& attributes);
std::string spell_function_attributes(const Module& module, const AttributeList& list);
// What follows `define` or `declare`, up to the function's attributes. A declaration has no names.
std::string spell_prototype(const Module& module, GlobalId function,
                            std::span<const std::string> parameter_names, Style style);

}  // namespace rootwalk::ir
