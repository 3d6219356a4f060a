// The pieces of text that the printers of modules and of functions share.
#pragma once

#include <string>
#include <string_view>

#include "ir/printer.h"
#include "ir/prose.h"

namespace rootwalk::ir {

std::string in_quotes(std::string_view bytes);
// A name without its sigil, in quotes if it needs them.
std::string spell_name(std::string_view name);

std::string spell_type(const Module& module, TypeId type, Style style);
std::string spell_struct_body(const Module& module, const Type& type, Style style);
std::string spell_constant(const Module& module, ValueId constant, Style style);
std::string spell_typed_constant(const Module& module, ValueId constant, Style style);

// The suffix that tells an intrinsic's overloads apart: `p1`, `v2p1`, `i64`.
std::string mangle(const Module& module, TypeId type);

// Each of these is empty, or starts with a space.
std::string spell_convention(CallingConvention convention);
std::string spell_linkage(const Global& global);
std::string spell_value_attributes(const Module& module, const Attributes& attributes);
std::string spell_function_attributes(const Module& module, const AttributeList& list);

// What follows `define` or `declare`, up to the function's attributes. A declaration has no names.
std::string spell_prototype(const Module& module, GlobalId function,
                            std::span<const std::string> parameter_names, Style style);

}  // namespace rootwalk::ir
