#include "isel/survey.h"

#include <algorithm>
#include <optional>

#include "ir/bits.h"

namespace rootwalk::isel {
namespace {

using ir::Opcode;

// An alloca in the entry block with a constant size is part of the frame. Others grow the stack.
Recipe place_alloca(Context& context, ValueId alloca) {
  const ir::Value& value = context[alloca];
  const ValueId count = context.function().operands(alloca)[0];
  if (value.block != ir::entry_block || !ir::is_number(context.module, count)) {
    context.out().frame.is_dynamic = true;
    return {};
  }
  std::uint64_t size = 0;
  if (__builtin_mul_overflow(context.module.types[value.element_type].size,
                             context.module.constants[count].low, &size)) {
    size = UINT64_MAX;
  }
  const std::uint32_t alignment = std::min<std::uint64_t>(value.alignment(), 1U << 31);
  const SlotId slot = context.add_local(std::max<std::uint64_t>(size, 1), alignment, alloca);
  return {Recipe::Kind::Slot, slot.index};
}

// A getelementptr that stays inside a slot is one more address in the frame.
Recipe offset_in_frame(const Context& context, ValueId address) {
  const ValueId base = context.function().operands(address)[0];
  if (!context.is_frame_address(base) || context[base].type != context[address].type) return {};
  const std::optional<std::int64_t> offset =
      ir::constant_offset(context.module, context.function(), address);
  if (!offset || !fits_immediate(*offset)) return {};

  Recipe recipe = context.values[base].recipe;
  recipe.value += *offset;
  const std::uint32_t size = context.out().frame.slots[SlotId{recipe.id}].size;
  return recipe.value >= 0 && recipe.value <= size ? recipe : Recipe{};
}

// `copy` has the same bits as `source`. If that is a number or an address in the frame, so is this,
// and a record can give it without a slot.
void inherit_recipe(Context& context, ValueId copy, ValueId source) {
  const bool is_word = context.type_of(source).kind == ir::TypeKind::Pointer ||
                       context.type_id_of(source) == ir::types::i64;
  if (!is_word || !context.is_constant(source)) return;
  const Recipe recipe = context.recipe_of(source);
  if (recipe.kind == Recipe::Kind::Symbol) return;
  context.values[copy].recipe = recipe;
  context.values[copy].is_undefined = context.is_undefined(source);
}

void note_uses(Context& context, ValueId id, ir::BlockId block) {
  const ir::Function& function = context.function();
  const Opcode opcode = function[id].opcode;
  if (function[id].is_call()) {
    const ir::CallOperands operands = function.call_operands(id);
    context.note_use(operands.callee, block);
    for (const ValueId operand : operands.arguments) context.note_use(operand, block);
    for (const ValueId operand : operands.transition) context.note_use(operand, block);
  } else if (opcode == Opcode::Phi || opcode == Opcode::Switch) {  // See isel/control_flow/.
    for (const ValueId operand : function.operands(id)) context.note_use_of_virtual(operand);
  } else {
    for (const ValueId operand : function.operands(id)) context.note_use(operand, block);
  }
}

class Surveyor {
 public:
  Surveyor(Context& context, RecordedCalls& recorded)
      : context_(context), function_(context.function()), recorded_(recorded) {}

  void run() {
    recorded_.calls.clear();
    for (const ValueId parameter : function_.parameters()) {
      context_.values[parameter].defined_in = ir::entry_block;
    }
    for (const ir::BlockId block : context_.order) {
      for (const ValueId id : function_.blocks[block].instructions) define(id, block);
    }
    for (const ir::BlockId block : context_.order) {
      for (const ValueId id : function_.blocks[block].instructions) {
        if (!context_.values[id].needs_no_code) note_uses(context_, id, block);
      }
    }
    recorded_.relocates.assign(recorded_.calls.size(), relocates_);
    recorded_.results.assign(recorded_.calls.size(), results_);
  }

 private:
  void define(ValueId id, ir::BlockId block) {
    ValueInfo& info = context_.values[id];
    info.defined_in = block;
    switch (function_[id].opcode) {
      case Opcode::Alloca: info.recipe = place_alloca(context_, id); break;
      case Opcode::BitCast:
      case Opcode::AddrSpaceCast:
      case Opcode::IntToPtr:
        if (context_.type_of(id).kind != ir::TypeKind::Pointer) break;
        inherit_recipe(context_, id, function_.operands(id)[0]);
        break;
      case Opcode::GetElementPtr: info.recipe = offset_in_frame(context_, id); break;
      case Opcode::Call:
      case Opcode::Invoke: number_if_recorded(id); break;
      case Opcode::GcResult:
      case Opcode::GcRelocate: attach_to_statepoint(id); break;
      case Opcode::Phi:
      case Opcode::LandingPad: info.is_exported = true; break;
      default: break;
    }
    info.needs_no_code |= context_.is_constant(id);
  }

  void number_if_recorded(ValueId id) {
    const ir::Call& call = function_.call(id);
    const ir::Intrinsic intrinsic = ir::intrinsic_of(context_.module, function_, id);
    const bool has_deopt_state = intrinsic == ir::Intrinsic::Deoptimize ||
                                 (call.has_deopt && intrinsic == ir::Intrinsic::None);
    if (!call.is_statepoint && !has_deopt_state) return;

    const auto number = static_cast<std::uint32_t>(recorded_.calls.size());
    recorded_.calls.push_back(id);
    context_.values[id].statepoint = number;
    // The landing pad is the statepoint's token on the unwind edge.
    if (function_[id].opcode == Opcode::Invoke) {
      context_.values[landing_pad_of(function_, id)].statepoint = number;
    }
  }

  // A gc.result or gc.relocate gets its value from its statepoint, and so needs no code of its own,
  // unless the plan later makes it a load.
  void attach_to_statepoint(ValueId id) {
    ValueInfo& info = context_.values[id];
    info.needs_no_code = true;
    const ValueId token = function_.operands(id)[0];
    if (token.is_constant()) {  // An undefined token gives an undefined value.
      const bool is_floating = context_.type_of(id).is_floating();
      info.recipe = is_floating ? context_.literal(0) : Recipe{Recipe::Kind::Number};
      return;
    }
    info.statepoint = context_.values[token].statepoint;
    const ValueId call = recorded_.calls[info.statepoint];
    if (function_[id].opcode == Opcode::GcResult) {
      results_.emplace_back(info.statepoint, id);
      info.defined_in = function_[call].block;
    } else {
      relocates_.emplace_back(info.statepoint, id);
      inherit_recipe(context_, id, function_.call_operands(call).live[function_[id].derived_index]);
    }
  }

  Context& context_;
  const ir::Function& function_;
  RecordedCalls& recorded_;
  std::vector<Groups<ValueId>::Entry> relocates_;
  std::vector<Groups<ValueId>::Entry> results_;
};

}  // namespace

void survey(Context& context, RecordedCalls& recorded) { Surveyor(context, recorded).run(); }

std::uint32_t statepoint_flags(const Context& context, ValueId call) {
  const ir::Function& function = context.function();
  if (function.is_statepoint(call)) return function.call(call).flags;
  const bool is_live_in = ir::call_has(context.module, function, call, ir::Attribute::DeoptLiveIn);
  return (is_live_in ? ir::deopt_live_in_flag : 0) |
         (function.call(call).has_transition ? ir::gc_transition_flag : 0);
}

ValueId landing_pad_of(const ir::Function& function, ValueId invoke) {
  const ir::BlockId block = function.targets(invoke)[1];
  return function.blocks[block].instructions[ir::phis_of(function, block).size()];
}

}  // namespace rootwalk::isel
