#include "passes/safety/interior_search.h"

#include <bit>

#include "ir/bits.h"
#include "passes/basics/memory_location.h"

namespace rootwalk::passes {

using namespace ir;

std::span<const ValueId> InteriorSearch::search(ValueId value) {
  found_.clear();
  reach(value, all_scalars);
  while (!pending_.empty()) {
    const auto [next, scalars] = pending_.back();
    pending_.pop_back();
    step_back(next, scalars);
  }
  return found_;
}

void InteriorSearch::reach(ValueId value, Scalars scalars) {
  if (!value.is_local() || !type_of(value).holds_references) return;
  const Opcode opcode = function_[value].opcode;
  if (opcode == Opcode::Parameter || opcode == Opcode::Load) return;
  if (unknown_lane_ == UnknownLane::GiveUp && type_of(value).scalar_count > most_scalars) return;

  if (visited_.empty()) visited_.assign(function_.values.size());
  const Scalars news = scalars & scalars_of(value) & ~visited_[value];
  visited_[value] |= news;
  if (news != 0) pending_.emplace_back(value, news);
}

void InteriorSearch::step_back(ValueId value, Scalars scalars) {
  switch (function_[value].opcode) {
    case Opcode::Phi:
    case Opcode::Select:
    case Opcode::Freeze:
    case Opcode::BitCast:
      for (const ValueId operand : function_.operands(value)) reach(operand, scalars);
      return;
    case Opcode::GetElementPtr: return step_through_arithmetic(value, scalars);
    case Opcode::ExtractElement:
    case Opcode::ExtractValue: return step_through_extract(value, scalars);
    case Opcode::InsertElement:
    case Opcode::InsertValue: return step_through_insert(value, scalars);
    case Opcode::ShuffleVector: return step_through_shuffle(value, scalars);
    case Opcode::GcRelocate:
      if (is_derived_relocate(value)) found_.push_back(value);
      return;
    default: return;
  }
}

void InteriorSearch::step_through_arithmetic(ValueId value, Scalars scalars) {
  const MemoryLocation location = locate(module_, function_, value);
  // What is counted from a constant points at nothing that moves.
  if (location.object.value.is_constant() || location.object.global) return;
  if (location.is_object_itself()) {
    // Each lane of a vector may be made from one scalar.
    const ValueId object = location.object.value;
    return reach(object, type_of(object).kind == TypeKind::Vector ? scalars : all_scalars);
  }
  visited_[value] = all_scalars;
  found_.push_back(value);
}

void InteriorSearch::step_through_extract(ValueId extract, Scalars scalars) {
  const std::span<const ValueId> operands = function_.operands(extract);
  if (const std::optional<int> first = first_scalar(operands[0], operands.subspan(1))) {
    reach(operands[0], std::rotl(scalars, *first));
  } else if (unknown_lane_ == UnknownLane::FollowAll) {
    reach(operands[0], all_scalars);
  }
}

void InteriorSearch::step_through_insert(ValueId insert, Scalars scalars) {
  const std::span<const ValueId> operands = function_.operands(insert);
  const ValueId whole = operands[0];
  const ValueId inserted = operands[1];
  const std::optional<int> first = first_scalar(insert, operands.subspan(2));
  if (!first && unknown_lane_ == UnknownLane::GiveUp) return;
  reach(inserted, first ? std::rotr(scalars, *first) : all_scalars);

  // What was overwritten needn't be followed, if it has its bits in the set to itself.
  const bool is_exact = first && type_of(insert).scalar_count <= most_scalars;
  const Scalars overwritten = is_exact ? std::rotl(scalars_of(inserted), *first) : 0;
  reach(whole, scalars & ~overwritten);
}

void InteriorSearch::step_through_shuffle(ValueId shuffle, Scalars scalars) {
  const auto only = [](std::uint64_t lane) { return Scalars{1} << (lane % most_scalars); };
  const std::span<const ValueId> operands = function_.operands(shuffle);
  const Constant& mask = module_.constants[operands[2]];
  if (mask.kind == ConstantKind::Zero) return reach(operands[0], only(0));
  if (mask.kind != ConstantKind::Aggregate) return;

  const std::uint64_t width = type_of(operands[0]).count;
  const std::span<const ValueId> choices = module_.constants.elements(mask);
  for (std::size_t lane = 0; lane < choices.size(); ++lane) {
    if ((scalars & only(lane)) == 0 || !is_number(module_, choices[lane])) continue;
    const std::uint64_t choice = module_.constants[choices[lane]].low;
    reach(operands[choice < width ? 0 : 1], only(choice % width));
  }
}

// Whether a relocate says that its pointer is derived, and address arithmetic agrees.
bool InteriorSearch::is_derived_relocate(ValueId relocate) {
  if (function_[relocate].base_index == function_[relocate].derived_index) return false;
  const RelocatedPair pair = pairs_.of(relocate);
  if (!pair.statepoint) return false;
  const MemoryLocation derived = locate(module_, function_, pair.derived);
  return derived.object.value == pair.base && !derived.is_object_itself();
}

const Type& InteriorSearch::type_of(ValueId value) const {
  return module_.types[module_.type_of(function_, value)];
}

InteriorSearch::Scalars InteriorSearch::scalars_of(ValueId value) const {
  const std::uint64_t count = type_of(value).scalar_count;
  return count < most_scalars ? low_mask(count) : all_scalars;
}

// Where the member that some indices name begins. Nothing if one of them is a variable.
std::optional<int> InteriorSearch::first_scalar(ValueId whole,
                                                std::span<const ValueId> indices) const {
  const Type* type = &type_of(whole);
  std::uint64_t first = 0;
  for (const ValueId index : indices) {
    if (!is_number(module_, index)) return std::nullopt;
    const std::uint64_t member = module_.constants[index].low;
    if (type->kind == TypeKind::Struct) {
      for (std::uint64_t i = 0; i < member; ++i) {
        first += module_.types[type->members[i]].scalar_count;
      }
      type = &module_.types[type->members[member]];
    } else {
      type = &module_.types[type->element];
      first += member * type->scalar_count;
    }
  }
  return first % most_scalars;
}

}  // namespace rootwalk::passes
