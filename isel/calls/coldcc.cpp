#include "isel/calls/coldcc.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <span>

#include "ir/printer.h"

namespace rootwalk::isel {
namespace {

bool is_coldcc_definition(const ir::Global& global) {
  return global.body && global.is_defined() && global.convention == ir::CallingConvention::Cold;
}

// Adds the globals whose addresses are in a value. The parser limits how deep constants nest.
void add_addresses(const ir::Module& module, ir::ValueId value, std::set<ir::GlobalId>& found) {
  if (!value.is_constant()) return;
  const ir::Constant& constant = module.constants[value];
  if (constant.kind == ir::ConstantKind::Address) found.insert(constant.global);
  if (constant.kind != ir::ConstantKind::Aggregate) return;
  for (const ir::ValueId element : module.constants.elements(constant)) {
    add_addresses(module, element, found);
  }
}

// The globals that are named for any other purpose than to call them.
std::set<ir::GlobalId> find_taken_addresses(const ir::Module& module) {
  std::set<ir::GlobalId> taken;
  for (const ir::Global& global : module.globals) add_addresses(module, global.initializer, taken);
  for (const ir::Function& function : module.functions) {
    for (const ir::BlockId block : function.layout) {
      for (const ir::ValueId instruction : function.blocks[block].instructions) {
        std::span<const ir::ValueId> operands = function.operands(instruction);
        if (function[instruction].is_call()) operands = operands.subspan(1);
        for (const ir::ValueId operand : operands) add_addresses(module, operand, taken);
      }
    }
  }
  return taken;
}

}  // namespace

void warn_about_coldcc(const ir::Module& module, Diagnostics& warnings) {
  if (std::ranges::none_of(module.globals, is_coldcc_definition)) return;
  const std::set<ir::GlobalId> taken = find_taken_addresses(module);
  for (const ir::GlobalId id : module.globals.ids()) {
    const ir::Global& global = module.globals[id];
    const bool is_local =
        global.linkage == ir::Linkage::Internal || global.linkage == ir::Linkage::Private;
    if (!is_coldcc_definition(global) || (is_local && !taken.contains(id))) continue;
    warnings.push_back(
        {Severity::Warning, global.position,
         fmt::format("{} is `coldcc` and can be called from outside this module, but keeps only "
                     "the registers that a C function keeps",
                     ir::global_name(module, id))});
    warnings.push_back({Severity::Note,
                        {},
                        "a caller compiled by LLVM expects nearly all registers to be kept; if "
                        "there may be one, drop `coldcc` from the function and its calls"});
  }
}

}  // namespace rootwalk::isel
