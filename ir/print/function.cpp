// A function as text: its header, and then its blocks in the order of its layout.

#include <span>
#include <string>

#include "ir/print/constants.h"
#include "ir/print/instructions.h"
#include "ir/print/prototypes.h"
#include "ir/print/quoting.h"
#include "ir/print/statepoints.h"
#include "ir/printer.h"

namespace rootwalk::ir {

FunctionPrinter::FunctionPrinter(const Module& module, const Function& function)
    : module_(module),
      function_(function),
      names_(choose_names(module, function)),
      statepoints_(statepoints_of_tokens(function)),
      has_token_pads_(has_token_pads(function)) {}

std::string FunctionPrinter::name(ValueId value) const {
  return value.is_local() ? names_.values[value] : print_constant(module_, value);
}

std::string FunctionPrinter::name(BlockId block) const { return names_.blocks[block]; }

std::string FunctionPrinter::header(Style style) const {
  const std::span<const std::string> names(names_.values.begin(), function_.parameter_count);
  std::string text = "define" + spell_prototype(module_, function_.global, names, style);
  if (style == Style::Brief) return text;
  if (!function_.gc.empty()) text += " gc " + in_quotes(function_.gc);
  if (function_.personality) {
    text += " personality " + spell_typed_constant(module_, function_.personality, style);
  }
  return text;
}

std::string FunctionPrinter::instruction(ValueId value, Style style) const {
  return spell_instruction({module_, function_, names_, statepoints_, has_token_pads_}, value,
                           style);
}

std::string FunctionPrinter::text(Style style) const {
  std::string text = header(style) + " {\n";
  for (const BlockId block : function_.layout) {
    if (block != function_.layout.front()) text += '\n';
    text += name(block).substr(1) + ":\n";
    for (const ValueId id : function_.blocks[block].instructions) {
      text += "  " + instruction(id, style) + "\n";
    }
  }
  return text + "}\n";
}

}  // namespace rootwalk::ir
