// One instruction as text. Most of the brief style is LLVM's with the operands' types, the flags
// and the trailers left out.
#pragma once

#include <string>

#include "ir/printer.h"

namespace rootwalk::ir {

// What an instruction's text depends on, beyond the instruction.
struct PrintContext {
  const Module& module;
  const Function& function;
  const LocalNames& names;
  const Table<ValueId, ValueId>& statepoints;  // Of tokens.
  bool has_token_pads;
};

std::string spell_instruction(const PrintContext& context, ValueId value, Style style);

// The annotations of an instruction that LLVM allows on it.
Annotations printed_annotations(const Module& module, const Function& function, ValueId value);

}  // namespace rootwalk::ir
