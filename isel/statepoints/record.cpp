// Lists the locations of one statepoint's stack map record, as far as selection can know them.
//
// A record has the deopt values, then a (base, derived) pair for each root, then the *stack
// cells*, which are the allocas in "gc-live". Slots have no offsets yet and values have no
// registers, so a location says "in slot 2" or "wherever the call's operand 5 is". Emission turns
// those into offsets and register numbers.

#include <vector>

#include "isel/statepoints/plan.h"

namespace rootwalk::isel {
namespace {

using machine::Recorded;

// What LLVM records for `undef`: a pattern that stands out in a dump.
constexpr std::int64_t undefined_pattern = 0xFEFEFEFE;
constexpr std::uint32_t word_bytes = 8;

// An integer is sign-extended, and floating-point bits are zero-extended.
std::int64_t bits_of_constant(const Context& context, ValueId value) {
  if (context.is_undefined(value)) return undefined_pattern;
  if (value.is_local()) return context.values[value].recipe.value;
  const ir::Constant& constant = context.module.constants[value];
  if (constant.kind != ir::ConstantKind::Number) return 0;
  if (context.type_of(value).is_floating()) return static_cast<std::int64_t>(constant.low);
  return ir::signed_value(context.module, value);
}

// `operand` is the number that the value has among the call's operands, if it is one.
Recorded locate(Context& context, const RecordedValue& recorded, std::uint32_t operand) {
  const ValueId value = recorded.value;
  const Shape& shape = context.shape_of(value);
  const bool is_integer = context.type_of(value).kind == ir::TypeKind::Integer;
  const std::uint32_t size = is_integer ? shape.store_size : shape.slot_size;
  switch (recorded.placement) {
    case Placement::Constant:
      return {Recorded::Kind::Constant, word_bytes, {}, bits_of_constant(context, value), value};
    case Placement::FrameAddress: {
      const Recipe address = context.recipe_of(value);
      return {Recorded::Kind::SlotAddress, word_bytes, SlotId{address.id}, address.value, value};
    }
    case Placement::Register: return {Recorded::Kind::Operand, size, {}, operand, value};
    case Placement::Slot:
    case Placement::Home: break;
  }
  return {Recorded::Kind::InSlot, size, recorded.slot, 0, value};
}

void add_pair(Context& context, const Recorded& base, const Recorded& derived) {
  context.out().recorded.push(base);
  context.out().recorded.push(derived);
}

// A pair can hold a vector whole, but a struct or an array needs one for each reference in it.
void pair_with_itself(Context& context, const Recorded& whole) {
  if (!context.type_of(whole.origin).is_aggregate()) return add_pair(context, whole, whole);
  for (const Part& part : context.shape_of(whole.origin).parts) {
    if (part.kind != Kind::Reference) continue;
    const Recorded field{whole.kind, word_bytes, whole.slot, part.slot_offset, whole.origin};
    add_pair(context, field, field);
  }
}

}  // namespace

void list_locations(Context& context, const Statepoint& statepoint, std::uint32_t leading_operands,
                    machine::Call& call) {
  struct Entry {
    Recorded location;
    std::uint32_t last_base = no_index;  // Of the pairs that have it as their derived pointer.
  };
  std::vector<Entry> entries;  // One for each of the statepoint's values.
  entries.reserve(statepoint.values.size());
  std::uint32_t operand = leading_operands;
  for (const RecordedValue& value : statepoint.values) {
    entries.push_back({locate(context, value, operand)});
    // LLVM records `i1 true` as -1 at a statepoint, but as 1 at a stackmap or a patchpoint.
    const bool is_plain_bit = call.record_kind != machine::RecordKind::Statepoint &&
                              value.placement == Placement::Constant &&
                              context.type_of(value.value).bits == 1;
    if (is_plain_bit) entries.back().location.value &= 1;
    if (value.is_call_operand()) operand += context.shape_of(value.value).parts.size();
  }

  Pool<Recorded>& list = context.out().recorded;
  const std::uint32_t first_deopt = list.size();
  for (const std::uint32_t index : statepoint.deopt) list.push(entries[index].location);
  call.deopt = list.since(first_deopt);

  // One pair for each distinct gc.relocate, and one for each root that is only deopt state.
  const std::uint32_t first_pair = list.size();
  for (const ValueId relocate : statepoint.relocates) {
    const std::uint32_t base = statepoint.live[context[relocate].base_index];
    Entry& derived = entries[statepoint.live[context[relocate].derived_index]];
    if (derived.last_base == base) continue;  // An invoke relocates it on both its edges.
    derived.last_base = base;
    add_pair(context, entries[base].location, derived.location);
  }
  for (std::size_t index = 0; index < entries.size(); ++index) {
    const RecordedValue& value = statepoint.values[index];
    if (value.is_deopt && value.is_root && entries[index].last_base == no_index) {
      pair_with_itself(context, entries[index].location);
    }
  }
  call.pairs = list.since(first_pair);

  const std::uint32_t first_cell = list.size();
  for (const std::uint32_t index : statepoint.live) {
    if (index != no_index && statepoint.values[index].placement == Placement::FrameAddress) {
      list.push(entries[index].location);
    }
  }
  call.cells = list.since(first_cell);
}

}  // namespace rootwalk::isel
