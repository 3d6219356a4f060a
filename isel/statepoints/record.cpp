#include "isel/statepoints/record.h"

#include <algorithm>

namespace rootwalk::isel {
namespace {

using machine::Recorded;

// What LLVM records for `undef`: a pattern that stands out in a dump.
constexpr std::int64_t undefined_pattern = 0xFEFEFEFE;

std::int64_t recorded_constant(Context& context, ValueId value) {
  if (context.is_undefined(value)) return undefined_pattern;
  if (value.is_local()) return context.values[value].recipe.value;
  const ir::Constant& constant = context.module.constants[value];
  if (constant.kind != ir::ConstantKind::Number) return 0;
  if (context.module.types[constant.type].is_floating()) {
    return static_cast<std::int64_t>(constant.low);
  }
  return ir::signed_value(context.module, value);
}

class RecordWriter {
 public:
  RecordWriter(Context& context, const StatepointPlan& plan, ValueId call, std::uint32_t operand)
      : context_(context), plan_(plan), call_(call), pool_(context.out().recorded) {
    entries_.reserve(plan.placed(call).size());
    for (const Placed& value : plan.placed(call)) {
      entries_.push_back({locate(value, operand)});
      if (is_call_operand(value)) operand += context.shape_of(value.value).parts.size();
    }
  }

  Range write_deopt_values() {
    const std::uint32_t first = pool_.size();
    for (std::uint32_t index = 0; index < context_.function().call(call_).deopt_count; ++index) {
      pool_.push(entries_[plan_.place_of_deopt(call_, index)].location);
    }
    return pool_.since(first);
  }

  // One pair for each distinct gc.relocate, and one for each root that is only deopt state.
  Range write_pairs() {
    const std::uint32_t first = pool_.size();
    for (const ValueId projection : plan_.projections(call_)) {
      const ir::Value& relocate = context_[projection];
      if (relocate.opcode != ir::Opcode::GcRelocate) continue;
      const std::uint32_t base = plan_.place_of_live(call_, relocate.base_index);
      Entry& derived = entries_[plan_.place_of_live(call_, relocate.derived_index)];
      if (derived.paired_with == base) continue;
      derived.paired_with = base;
      pool_.push(entries_[base].location);
      pool_.push(derived.location);
    }
    const auto placed = plan_.placed(call_);
    for (std::size_t place = 0; place < placed.size(); ++place) {
      if (placed[place].is_root && entries_[place].paired_with == no_index &&
          is_deopt_value(place)) {
        pair_with_itself(entries_[place].location);
      }
    }
    return pool_.since(first);
  }

  // An address in the frame that is listed in "gc-live" is a cell that holds a reference.
  Range write_cells() {
    const std::uint32_t first = pool_.size();
    const std::size_t count = context_.function().call_operands(call_).live.size();
    for (std::uint32_t index = 0; index < count; ++index) {
      const std::uint32_t place = plan_.place_of_live(call_, index);
      if (place != no_index && entries_[place].location.kind == Recorded::Kind::SlotAddress) {
        pool_.push(entries_[place].location);
      }
    }
    return pool_.since(first);
  }

 private:
  struct Entry {
    Recorded location;
    std::uint32_t paired_with = no_index;  // The base of the last pair that it was derived in.
  };

  Recorded locate(const Placed& placed, std::uint32_t operand) {
    const ValueId value = placed.value;
    const std::uint32_t size = context_.shape_of(value).slot_size;
    switch (placed.placement) {
      case Placement::Constant:
        return {Recorded::Kind::Constant, 8, {}, recorded_constant(context_, value), value};
      case Placement::FrameAddress: {
        const Recipe address = context_.recipe_of(value);
        return {Recorded::Kind::SlotAddress, 8, SlotId{address.id}, address.value, value};
      }
      case Placement::Register: return {Recorded::Kind::Operand, size, {}, operand, value};
      case Placement::Slot:
      case Placement::Home: break;
    }
    return {Recorded::Kind::InSlot, size, placed.slot, 0, value};
  }

  // The plan lists the deopt values first.
  bool is_deopt_value(std::size_t place) {
    if (deopt_places_ == no_index) {
      deopt_places_ = 0;
      for (std::uint32_t index = 0; index < context_.function().call(call_).deopt_count; ++index) {
        deopt_places_ = std::max(deopt_places_, plan_.place_of_deopt(call_, index) + 1);
      }
    }
    return place < deopt_places_;
  }

  void pair_with_itself(Recorded location) {
    if (!context_.module.types[context_.type_of(location.origin)].is_aggregate()) {
      pool_.push(location);
      pool_.push(location);
      return;
    }
    location.size = 8;
    for (const Part& part : context_.shape_of(location.origin).parts) {
      if (part.kind != Kind::Reference) continue;
      location.value = part.slot_offset;
      pool_.push(location);
      pool_.push(location);
    }
  }

  Context& context_;
  const StatepointPlan& plan_;
  ValueId call_;
  Pool<Recorded>& pool_;
  std::vector<Entry> entries_;  // One for each placed value.
  std::uint32_t deopt_places_ = no_index;
};

}  // namespace

void describe_record(Context& context, const StatepointPlan& plan, ValueId call,
                     std::uint32_t leading_operands, machine::Call& result) {
  RecordWriter writer(context, plan, call, leading_operands);
  result.deopt = writer.write_deopt_values();
  result.pairs = writer.write_pairs();
  result.cells = writer.write_cells();
}

}  // namespace rootwalk::isel
