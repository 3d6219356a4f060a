#include "isel/survey.h"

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
  const SlotId slot = context.add_slot(machine::SlotKind::Local, std::max<std::uint64_t>(size, 1),
                                       1U << std::min<unsigned>(value.log2_alignment, 31), alloca);
  return {Recipe::Kind::Slot, slot.index};
}

// A scalar that is a number or an address in the frame: what a record can give without a slot.
Recipe fixed_recipe(Context& context, ValueId value) {
  const ir::TypeKind kind = context.module.types[context.type_of(value)].kind;
  const bool is_word = kind == ir::TypeKind::Pointer || context.type_of(value) == ir::types::i64;
  if (!is_word || !context.is_constant(value)) return {};
  const Recipe recipe = context.recipe_of(value);
  return recipe.kind == Recipe::Kind::Symbol ? Recipe{} : recipe;
}

class Surveyor {
 public:
  explicit Surveyor(Context& context) : context_(context), function_(context.function()) {}

  RecordedCalls run() {
    for (std::uint32_t index = 0; index < function_.parameter_count; ++index) {
      context_.values[ValueId{index}].defined_in = ir::entry_block;
    }
    for (const ir::BlockId block : context_.order) {
      for (const ValueId value : function_.blocks[block].instructions) define(value, block);
    }
    for (const ir::BlockId block : context_.order) {
      for (const ValueId value : function_.blocks[block].instructions) note_uses(value, block);
    }
    result_.projections.assign(result_.calls.size(), projections_);
    return std::move(result_);
  }

 private:
  void define(ValueId id, ir::BlockId block) {
    ValueInfo& info = context_.values[id];
    const ir::Value& value = function_[id];
    info.defined_in = block;
    switch (value.opcode) {
      case Opcode::Alloca: info.recipe = place_alloca(context_, id); break;
      case Opcode::BitCast:
      case Opcode::AddrSpaceCast:
      case Opcode::IntToPtr:
        if (context_.module.types[value.type].kind != ir::TypeKind::Pointer) break;
        stand_for(id, function_.operands(id)[0]);
        break;
      case Opcode::GetElementPtr: info.recipe = offset_in_frame(id); break;
      case Opcode::Call:
      case Opcode::Invoke: number_call(id); break;
      case Opcode::GcResult:
      case Opcode::GcRelocate: define_projection(id); break;
      case Opcode::Phi:
      case Opcode::LandingPad: info.is_exported = true; break;
      default: break;
    }
    info.needs_no_code |= info.recipe.kind != Recipe::Kind::None;
  }

  // `id` has the same bits as `source`, and so is as fixed as that is.
  void stand_for(ValueId id, ValueId source) {
    context_.values[id].recipe = fixed_recipe(context_, source);
    context_.values[id].is_undefined = context_.is_constant(id) && context_.is_undefined(source);
  }

  Recipe offset_in_frame(ValueId address) {
    const ValueId base = function_.operands(address)[0];
    if (!base.is_local() || function_[base].type != function_[address].type) return {};
    Recipe recipe = context_.values[base].recipe;
    if (recipe.kind != Recipe::Kind::Slot) return {};
    const auto offset = ir::constant_offset(context_.module, function_, address);
    if (!offset || !fits_immediate(*offset)) return {};
    recipe.value += *offset;
    const bool is_inside =
        recipe.value >= 0 && recipe.value <= context_.out().frame.slots[SlotId{recipe.id}].size;
    return is_inside ? recipe : Recipe{};
  }

  void number_call(ValueId id) {
    const ir::Call& call = function_.call(id);
    const ir::Intrinsic intrinsic = ir::intrinsic_of(context_.module, function_, id);
    const bool is_deopt = intrinsic == ir::Intrinsic::Deoptimize ||
                          (call.has_deopt && intrinsic == ir::Intrinsic::None);
    if (!call.is_statepoint && !is_deopt) return;
    const auto number = static_cast<std::uint32_t>(result_.calls.size());
    context_.values[id].statepoint = number;
    result_.calls.push_back(id);
    if (function_[id].opcode != Opcode::Invoke) return;
    // The landing pad is the statepoint's token on the unwind edge.
    for (const ValueId pad : function_.blocks[function_.targets(id)[1]].instructions) {
      if (function_[pad].opcode == Opcode::Phi) continue;
      context_.values[pad].statepoint = number;
      break;
    }
  }

  void define_projection(ValueId id) {
    ValueInfo& info = context_.values[id];
    const ValueId token = function_.operands(id)[0];
    info.needs_no_code = true;
    if (!token.is_local()) {  // An undefined token gives an undefined value.
      const bool is_floating = context_.module.types[function_[id].type].is_floating();
      info.recipe = is_floating ? context_.literal(0) : Recipe{Recipe::Kind::Number};
      return;
    }
    info.statepoint = context_.values[token].statepoint;
    projections_.emplace_back(info.statepoint, id);
    const ValueId statepoint = result_.calls[info.statepoint];
    if (function_[id].opcode == Opcode::GcResult) {
      info.defined_in = function_[statepoint].block;
    } else {
      const auto live = function_.call_operands(statepoint).live;
      stand_for(id, live[function_[id].derived_index]);
    }
  }

  void note_uses(ValueId id, ir::BlockId block) {
    if (context_.values[id].needs_no_code) return;
    const ir::Value& value = function_[id];
    if (value.is_call()) {
      const ir::CallOperands operands = function_.call_operands(id);
      context_.note_use(operands.callee, block);
      for (const ValueId operand : operands.arguments) context_.note_use(operand, block);
      for (const ValueId operand : operands.transition) context_.note_use(operand, block);
      return;
    }
    // Edges and switches are lowered outside any DAG.
    const bool is_outside = value.opcode == Opcode::Phi || value.opcode == Opcode::Switch;
    for (const ValueId operand : function_.operands(id)) {
      context_.note_use(operand, is_outside ? ir::BlockId{} : block);
    }
  }

  Context& context_;
  const ir::Function& function_;
  RecordedCalls result_;
  std::vector<Groups<ValueId>::Entry> projections_;
};

}  // namespace

RecordedCalls survey(Context& context) { return Surveyor(context).run(); }

}  // namespace rootwalk::isel
