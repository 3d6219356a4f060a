#include "isel/statepoints/locations.h"

#include <vector>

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

class LocationLister {
 public:
  LocationLister(Context& context, const Statepoint& statepoint, std::uint32_t leading_operands)
      : context_(context), statepoint_(statepoint), list_(context.out().recorded) {
    entries_.reserve(statepoint.values.size());
    std::uint32_t operand = leading_operands;
    for (const RecordedValue& value : statepoint.values) {
      entries_.push_back({locate(context, value, operand)});
      if (value.is_call_operand()) operand += context.shape_of(value.value).parts.size();
    }
  }

  Range list_deopt_values() {
    const std::uint32_t first = list_.size();
    for (const std::uint32_t index : statepoint_.deopt) list_.push(entries_[index].location);
    return list_.since(first);
  }

  // One pair for each distinct gc.relocate, and one for each root that is only deopt state.
  Range list_pairs() {
    const std::uint32_t first = list_.size();
    for (const ValueId relocate : statepoint_.relocates) {
      const std::uint32_t base = statepoint_.live[context_[relocate].base_index];
      Entry& derived = entries_[statepoint_.live[context_[relocate].derived_index]];
      if (derived.last_base == base) continue;  // An invoke relocates it on both its edges.
      derived.last_base = base;
      add_pair(entries_[base].location, derived.location);
    }
    for (std::size_t index = 0; index < entries_.size(); ++index) {
      const RecordedValue& value = statepoint_.values[index];
      if (value.is_deopt && value.is_root && entries_[index].last_base == no_index) {
        pair_with_itself(entries_[index].location);
      }
    }
    return list_.since(first);
  }

  Range list_cells() {
    const std::uint32_t first = list_.size();
    for (const std::uint32_t index : statepoint_.live) {
      if (index != no_index && statepoint_.values[index].placement == Placement::FrameAddress) {
        list_.push(entries_[index].location);
      }
    }
    return list_.since(first);
  }

 private:
  struct Entry {
    Recorded location;
    std::uint32_t last_base = no_index;  // Of the pairs that have it as their derived pointer.
  };

  void add_pair(const Recorded& base, const Recorded& derived) {
    list_.push(base);
    list_.push(derived);
  }

  // A pair can hold a vector whole, but a struct or an array needs one for each reference in it.
  void pair_with_itself(const Recorded& whole) {
    if (!context_.type_of(whole.origin).is_aggregate()) return add_pair(whole, whole);
    for (const Part& part : context_.shape_of(whole.origin).parts) {
      if (part.kind != Kind::Reference) continue;
      const Recorded field{whole.kind, word_bytes, whole.slot, part.slot_offset, whole.origin};
      add_pair(field, field);
    }
  }

  Context& context_;
  const Statepoint& statepoint_;
  Pool<Recorded>& list_;
  std::vector<Entry> entries_;  // One for each of the statepoint's values.
};

}  // namespace

void list_locations(Context& context, const Statepoint& statepoint, std::uint32_t leading_operands,
                    machine::Call& call) {
  LocationLister lister(context, statepoint, leading_operands);
  call.deopt = lister.list_deopt_values();
  call.pairs = lister.list_pairs();
  call.cells = lister.list_cells();
}

}  // namespace rootwalk::isel
