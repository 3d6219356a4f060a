#include "viz/code/ir_code.h"

#include <span>
#include <string>
#include <utility>

#include "viz/accounts/references.h"

namespace rootwalk::viz {
namespace {

// Every snapshot but the parsed function is printed with the module that the passes left.
const ir::Module& module_of(const ShownFunction& shown, const ir::Function& function) {
  return &function == &shown.parsed ? shown.compilation.parsed : shown.module;
}

std::string exit_label(const ir::Function& function, ir::BlockId block, std::size_t exit) {
  const ir::Opcode opcode = function[function.terminator(block)].opcode;
  if (opcode == ir::Opcode::Branch) return exit == 0 ? "true" : "false";
  if (opcode == ir::Opcode::Invoke) return exit == 0 ? "returns" : "unwinds";
  return "";
}

}  // namespace

IrCode::IrCode(const ShownFunction& shown, const ir::Function& function)
    : shown_(shown),
      function_(function),
      printer_(module_of(shown, function), function),
      pairs_(function) {}

CodeLine IrCode::line(ir::ValueId value) const {
  CodeLine line{.value = value};
  if (function_.is_parameter(value)) {
    line.text = {{printer_.name(value), shown_.look(value)}, {" (parameter)"}};
    return line;
  }
  const std::span<const ir::ValueId> operands = function_.operands(value);
  line.operands.assign(operands.begin(), operands.end());
  if (function_[value].opcode == ir::Opcode::GcRelocate) {
    const auto [statepoint, base, derived] = pairs_.of(value);
    line.operands = {base, derived};
  }
  LooksByName looks;
  for (const ir::ValueId named : values_of(line)) {
    const Look look = shown_.look(named);
    if (look != Look::Plain) looks.emplace(printer_.name(named), look);
  }
  line.text = highlight(printer_.instruction(value, ir::Style::Brief), looks);
  if (function_[value].is_call() && shown_.safepoint_number(value)) line.look = Look::Safepoint;
  return line;
}

CodeLine IrCode::header() const {
  CodeLine line;
  LooksByName looks;
  for (const ir::ValueId parameter : function_.parameters()) {
    looks.emplace(printer_.name(parameter), shown_.look(parameter));
    line.operands.push_back(parameter);
  }
  line.text = highlight(printer_.header(ir::Style::Brief), looks);
  return line;
}

std::vector<CodeBlock> IrCode::blocks() const {
  std::vector<CodeBlock> blocks;
  for (const ir::BlockId id : function_.layout) {
    if (!shown_.in_focus(id)) continue;
    CodeBlock block{.number = id.index, .heading = {{printer_.name(id).substr(1), Look::Heading}}};
    for (const ir::ValueId value : function_.blocks[id].instructions) {
      block.lines.push_back(line(value));
    }
    for (const ir::BlockId target : function_.successors(id)) {
      const std::string label = exit_label(function_, id, block.exits.size());
      block.exits.push_back(
          {.target = target.index, .label = label, .unwinds = label == "unwinds"});
    }
    blocks.push_back(std::move(block));
  }
  return blocks;
}

}  // namespace rootwalk::viz
