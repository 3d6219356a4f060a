// Constants as text. An address that the parser folded is spelled out as an expression again.
#pragma once

#include <string>

#include "ir/printer.h"

namespace rootwalk::ir {

std::string spell_constant(const Module& module, ValueId constant, Style style);
std::string spell_typed_constant(const Module& module, ValueId constant, Style style);

}  // namespace rootwalk::ir
