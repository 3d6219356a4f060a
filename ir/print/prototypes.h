// A function's first line as text, and those parts of it that calls and variables have too.
#pragma once

#include <span>
#include <string>

#include "ir/printer.h"

namespace rootwalk::ir {

std::string spell_comdat(std::string_view name);

// Each of these is empty, or starts with a space.
std::string spell_convention(CallingConvention convention);
std::string spell_linkage(const Global& global);
std::string spell_value_attributes(const Module& module, const Attributes& attributes);
std::string spell_function_attributes(const Module& module, const AttributeList& list);

// What follows `define` or `declare`, up to the function's attributes. A declaration has no names.
std::string spell_prototype(const Module& module, GlobalId function,
                            std::span<const std::string> parameter_names, Style style);

}  // namespace rootwalk::ir
