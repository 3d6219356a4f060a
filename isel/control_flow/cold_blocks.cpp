#include "isel/control_flow/cold_blocks.h"

#include <algorithm>
#include <span>

namespace rootwalk::isel {
namespace {

bool is_seldom_run(const Context& context, ValueId instruction) {
  const ir::Value& value = context[instruction];
  if (value.opcode == ir::Opcode::LandingPad || value.opcode == ir::Opcode::Unreachable) {
    return true;
  }
  if (!value.is_call()) return false;
  const ir::GlobalId callee = ir::direct_callee(context.module, context.function(), instruction);
  if (!callee) return false;
  const ir::Global& global = context.module.globals[callee];
  return global.name == "rw_safepoint" || global.intrinsic == ir::Intrinsic::Deoptimize ||
         context.module.attribute_lists[global.attributes].function.has(ir::Attribute::Cold);
}

bool is_seldom_run(const Context& context, ir::BlockId block) {
  return std::ranges::any_of(context.function().blocks[block].instructions,
                             [&](ValueId id) { return is_seldom_run(context, id); });
}

}  // namespace

// Every block starts cold, and warmth spreads forward from the entry.
void mark_cold_blocks(Context& context) {
  auto& blocks = context.out().blocks;
  for (machine::Block& block : blocks) block.is_cold = block.origin != ir::entry_block;
  for (const ir::BlockId block : context.order) {
    if (blocks[context.block_of[block]].is_cold) continue;
    const std::span<const ir::BlockId> successors = context.function().successors(block);
    for (const ir::BlockId successor : successors) {
      bool& is_cold = blocks[context.block_of[successor]].is_cold;
      // A block that must follow a warm one is warm, whatever is in it.
      if (is_cold) is_cold = successors.size() > 1 && is_seldom_run(context, successor);
    }
  }
}

}  // namespace rootwalk::isel
