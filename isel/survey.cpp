// One look over a function before selection, to learn which values need code and registers.
//
//     %cell = alloca [4 x i64]                       an address in the frame: no code
//     %last = getelementptr i8, ptr %cell, i64 24    likewise
//     %item = load i64, ptr %last                    needs a virtual register of its own only if
//                                                    another block reads it
//     %next = getelementptr i8, ptr %p, i64 8        repeated in each block that uses it

#include <algorithm>
#include <optional>
#include <vector>

#include "isel/context.h"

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
  const Recipe start = context.values[base].recipe;
  const std::int64_t size = context.out().frame.slots[SlotId{start.id}].size;
  if (!offset || *offset < -start.value || *offset > size - start.value) return {};
  return {Recipe::Kind::Slot, start.id, start.value + *offset};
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

// An optimizer moves `%p + 8` out of a loop, or a comparison away from its branch, as if a register
// cost nothing. But beside its user such an instruction is free, or nearly so, and one register for
// %p then serves for all its offsets. A reference is not repeated, since the rewrite has settled
// which of those are live where. Nor is what a phi reads: `%p + 8` may be about to replace %p. Nor
// is deopt state, which must be in the one virtual register that the plan gives a home.
void repeat_if_cheap(Context& context, ValueId id) {
  constexpr unsigned longest_chain = 4;
  const ir::Value& value = context[id];
  if (value.opcode != Opcode::GetElementPtr && value.opcode != Opcode::ICmp) return;
  ValueInfo& info = context.values[id];
  const std::span<const ValueId> operands = context.function().operands(id);
  if (info.is_exported || info.is_deopt_state || context.is_constant(operands[0])) return;
  const unsigned chain = context.values[operands[0]].repeated + 1;
  if (chain > longest_chain || context[operands[0]].type == ir::types::reference) return;
  if (value.type == ir::types::i1 && operands[1].is_constant()) {
    info.repeated = chain;
  } else if (value.type == ir::types::pointer) {
    const auto offset = ir::constant_offset(context.module, context.function(), id);
    if (!offset || !fits_immediate(*offset)) return;
    info.repeated = chain;
    info.offset = static_cast<std::int32_t>(*offset);
  }
}

// Statepoints that were written by hand may record a vector of numbers, or relocate a pointer that
// is no reference. The plan wants every such value in its parts, and used only where the IR says.
bool records_unusual_values(Context& context, std::span<const ValueId> recorded) {
  return std::ranges::any_of(recorded, [&](ValueId call) {
    const ir::CallOperands operands = context.function().call_operands(call);
    const auto is_packed = [&](ValueId value) { return context.is_packed(value); };
    const auto is_plain = [&](ValueId value) {
      return !context.type_of(value).holds_references && !context.is_frame_address(value);
    };
    return std::ranges::any_of(operands.deopt, is_packed) ||
           std::ranges::any_of(operands.live, is_plain);
  });
}

// These are read on edges, from their virtual registers.
void note_inputs_of_phi(Context& context, ValueId phi) {
  const bool is_packed = context.is_packed(phi);
  for (const ValueId input : context.function().operands(phi)) {
    context.note_use_of_virtual(input);
    if (!is_packed || !input.is_constant()) continue;
    for (std::uint32_t chunk = 0; chunk < context.shape_of(phi).chunk_count(); ++chunk) {
      if (!context.recipe_of_chunk(input, chunk)) context.packs_vectors = false;
    }
  }
}

void note_uses(Context& context, ValueId id, ir::BlockId block) {
  const ir::Function& function = context.function();
  const Opcode opcode = function[id].opcode;
  if (function[id].is_call()) {
    const ir::CallOperands operands = function.call_operands(id);
    context.note_use(operands.callee, block);
    for (const ValueId operand : operands.arguments) context.note_use(operand, block);
    for (const ValueId operand : operands.transition) context.note_use(operand, block);
  } else if (opcode == Opcode::Switch) {
    context.note_use_of_virtual(function.operands(id)[0]);
  } else if (opcode != Opcode::Phi) {
    std::span<const ValueId> operands = function.operands(id);
    // The fast selector repeats only the address of a load or a store.
    const bool is_fast_access = context.options.selector == SelectorKind::Fast &&
                                (opcode == Opcode::Load || opcode == Opcode::Store);
    if (is_fast_access && context.is_repeated(operands.back())) {
      operands = operands.first(operands.size() - 1);
    }
    for (const ValueId operand : operands) context.note_use(operand, block);
  }
}

// A statepoint gets a stack map record, and so do a plain call with deopt state and two intrinsics.
void number_if_recorded(Context& context, ValueId id, std::vector<ValueId>& recorded) {
  const ir::Function& function = context.function();
  const ir::Call& call = function.call(id);
  const ir::Intrinsic intrinsic = ir::intrinsic_of(context.module, function, id);
  const bool has_deopt_state = intrinsic == ir::Intrinsic::Deoptimize ||
                               (call.has_deopt && intrinsic == ir::Intrinsic::None);
  if (!call.is_statepoint && !has_deopt_state && !ir::makes_plain_record(intrinsic)) return;
  const auto number = static_cast<std::uint32_t>(recorded.size());
  recorded.push_back(id);
  context.values[id].statepoint = number;
  for (const ValueId value : function.call_operands(id).deopt) {
    if (value.is_local()) context.values[value].is_deopt_state = true;
  }
  // The landing pad is the statepoint's token on the unwind edge.
  if (function[id].opcode == Opcode::Invoke) {
    context.values[landing_pad_of(function, id)].statepoint = number;
  }
}

// A gc.result or gc.relocate gets its value from its statepoint, and so needs no code of its own,
// unless the plan later makes it a load.
void attach_to_statepoint(Context& context, ValueId id, const std::vector<ValueId>& recorded) {
  const ir::Function& function = context.function();
  ValueInfo& info = context.values[id];
  info.needs_no_code = true;
  const ValueId token = function.operands(id)[0];
  if (token.is_constant()) {  // An undefined token gives an undefined value.
    const bool is_floating = context.type_of(id).is_floating();
    info.recipe = is_floating ? context.literal(0) : Recipe{Recipe::Kind::Number};
    return;
  }
  info.statepoint = context.values[token].statepoint;
  const ValueId call = recorded[info.statepoint];
  if (function[id].opcode == Opcode::GcResult) {
    info.defined_in = function[call].block;
  } else {
    inherit_recipe(context, id, function.call_operands(call).live[function[id].derived_index]);
  }
}

// An alloca that is cast to a reference is a constant, and then its record is LLVM's, which makes
// it a stack cell too. But a constant has no home, so each phi of it would take a slot. And only a
// statepoint that was written by hand can mean it for a cell. Otherwise it is a plain reference.
bool frame_objects_need_homes(const ir::Function& function) {
  return std::ranges::any_of(function.values, [](const ir::Value& value) {
    return value.type == ir::types::reference &&
           (value.opcode == Opcode::Phi || value.suffix == ir::Suffix::Relocated);
  });
}

// Most instructions need code, and there is nothing more to say of them.
void note_definition(Context& context, ValueId id, std::vector<ValueId>& recorded,
                     std::optional<bool>& gives_homes) {
  ValueInfo& info = context.values[id];
  info.defined_in = context[id].block;
  const Opcode opcode = context[id].opcode;
  if (opcode == Opcode::Alloca) {
    info.recipe = place_alloca(context, id);
  } else if (opcode == Opcode::GetElementPtr) {
    info.recipe = offset_in_frame(context, id);
  } else if (ir::info(opcode).form == ir::Form::Cast) {
    const bool is_pointer = context.type_of(id).kind == ir::TypeKind::Pointer;
    const ValueId source = context.function().operands(id)[0];
    const bool is_object = context.type_of(id).is_reference() && context.is_frame_address(source);
    if (is_object && !gives_homes) gives_homes = frame_objects_need_homes(context.function());
    const bool changes_bits =
        opcode == Opcode::AddrSpaceCast && context.module.has_generic_addresses();
    if (is_pointer && !changes_bits && !(is_object && *gives_homes))
      inherit_recipe(context, id, source);
  } else if (context[id].is_call()) {
    number_if_recorded(context, id, recorded);
  } else if (opcode == Opcode::GcResult || opcode == Opcode::GcRelocate) {
    attach_to_statepoint(context, id, recorded);
  } else if (opcode == Opcode::Phi || opcode == Opcode::LandingPad) {
    info.is_exported = true;
    if (opcode == Opcode::Phi) note_inputs_of_phi(context, id);
  }
  info.needs_no_code |= context.is_constant(id);
}

}  // namespace

std::vector<ValueId> survey(Context& context) {
  const ir::Function& function = context.function();
  std::vector<ValueId> recorded;
  std::optional<bool> gives_homes;  // To objects in the frame. Found at the first of them.
  for (const ValueId parameter : function.parameters()) {
    context.values[parameter].defined_in = ir::entry_block;
  }
  for (const ir::BlockId block : context.order) {
    for (const ValueId id : function.blocks[block].instructions) {
      note_definition(context, id, recorded, gives_homes);
    }
  }
  const bool is_unusual = records_unusual_values(context, recorded);
  if (is_unusual) context.packs_vectors = false;
  for (const ir::BlockId block : context.order) {
    for (const ValueId id : function.blocks[block].instructions) {
      if (context.values[id].needs_no_code) continue;
      if (!is_unusual) repeat_if_cheap(context, id);
      note_uses(context, id, block);
    }
  }
  return recorded;
}

std::uint32_t statepoint_flags(const Context& context, ValueId call) {
  const ir::Function& function = context.function();
  if (function.is_statepoint(call)) return function.call(call).flags;
  const bool is_live_in =
      ir::call_has(context.module, function, call, ir::Attribute::DeoptLiveIn) ||
      ir::intrinsic_of(context.module, function, call) == ir::Intrinsic::StackMap;
  return (is_live_in ? ir::deopt_live_in_flag : 0) |
         (function.call(call).has_transition ? ir::gc_transition_flag : 0);
}

ValueId landing_pad_of(const ir::Function& function, ValueId invoke) {
  const ir::BlockId block = function.targets(invoke)[1];
  return function.blocks[block].instructions[ir::phis_of(function, block).size()];
}

}  // namespace rootwalk::isel
