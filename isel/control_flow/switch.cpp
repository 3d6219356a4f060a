#include "isel/control_flow/switch.h"

#include <algorithm>
#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "ir/bits.h"

namespace rootwalk::isel {
namespace {

using machine::Condition;
using machine::Edge;
using machine::Opcode;
using machine::Role;

constexpr std::size_t fewest_table_cases = 4;
constexpr std::uint64_t most_entries_per_case = 10;

struct Case {
  std::uint64_t value = 0;  // The low 64 bits.
  ir::BlockId target;
};

class SwitchLowering {
 public:
  SwitchLowering(Context& context, BlockWriter& blocks)
      : context_(context),
        blocks_(blocks),
        switch_(blocks.terminator()),
        condition_(context.function().operands(switch_)[0]),
        low_half_(context.virtual_of(condition_)),
        to_default_(blocks.edge_to(context.function().targets(switch_)[0])) {}

  // An integer of more than 64 bits has a search of its low half for each high half that occurs.
  void run() {
    const bool is_wide = context_.shape_of(condition_).parts.size() > 1;
    for (auto& [high_half, cases] : cases_by_high_half()) {
      std::ranges::sort(cases, {}, &Case::value);
      if (!is_wide) return search(cases);
      const Edge equal{blocks_.add_block()};
      const Edge other{blocks_.add_block()};
      branch_if(context_.virtual_of(condition_, 1), Condition::Equal, high_half, equal, other);
      blocks_.open(equal.target);
      search(cases);
      blocks_.open(other.target);
    }
    blocks_.close_with_jump({to_default_});
  }

 private:
  std::map<std::uint64_t, std::vector<Case>> cases_by_high_half() const {
    const std::span<const ValueId> operands = context_.function().operands(switch_);
    const std::span<const ir::BlockId> targets = context_.function().targets(switch_);
    std::map<std::uint64_t, std::vector<Case>> cases;
    for (std::size_t index = 1; index < operands.size(); ++index) {
      const ir::Constant& number = context_.module.constants[operands[index]];
      cases[number.high].push_back({number.low, targets[index]});
    }
    return cases;
  }

  void search(std::span<const Case> cases) {
    if (cases.size() < fewest_table_cases) return try_each(cases);
    if (cases.back().value - cases.front().value < most_entries_per_case * cases.size()) {
      return jump_through_table(cases);
    }
    const std::size_t middle = cases.size() / 2;
    const Edge below{blocks_.add_block()};
    const Edge rest{blocks_.add_block()};
    branch_if(low_half_, Condition::Below, cases[middle].value, below, rest);
    blocks_.open(below.target);
    search(cases.first(middle));
    blocks_.open(rest.target);
    search(cases.subspan(middle));
  }

  void try_each(std::span<const Case> cases) {
    for (const Case& next : cases) {
      const bool is_last = &next == &cases.back();
      const Edge otherwise = is_last ? to_default_ : Edge{blocks_.add_block()};
      branch_if(low_half_, Condition::Equal, next.value, blocks_.edge_to(next.target), otherwise);
      if (!is_last) blocks_.open(otherwise.target);
    }
  }

  void jump_through_table(std::span<const Case> cases) {
    // A value below the lowest case wraps round to a large one, so one compare checks both ends.
    const std::uint64_t lowest = cases.front().value;
    const VirtualId entry = distance_from(lowest);
    const Edge in_range{blocks_.add_block()};
    branch_if(entry, Condition::BelowOrEqual, cases.back().value - lowest, in_range, to_default_);
    blocks_.open(in_range.target);

    // The table holds places in the block's list of successors, which has each target once.
    std::vector<Edge> successors;
    std::map<machine::BlockId, std::uint32_t> places;
    const auto place_of = [&](Edge edge) {
      const auto [found, is_new] = places.emplace(edge.target, successors.size());
      if (is_new) successors.push_back(edge);
      return found->second;
    };
    const auto table_number = static_cast<std::int32_t>(context_.out().jump_tables.size());
    std::vector<std::uint32_t>& table = context_.out().jump_tables.emplace_back();
    for (const Case& next : cases) {
      while (table.size() < next.value - lowest) table.push_back(place_of(to_default_));
      table.push_back(place_of(blocks_.edge_to(next.target)));
    }
    context_.add_operand(entry);
    context_.append({.opcode = Opcode::JumpTable, .immediate = table_number, .origin = switch_});
    blocks_.close(successors);
  }

  // The low half less `lowest`, in 64 bits.
  VirtualId distance_from(std::uint64_t lowest) {
    VirtualId value = low_half_;
    if (context_.shape_of(condition_).parts[0].kind == Kind::I32) {
      value = context_.add_virtual(Kind::I64, switch_);
      context_.add_operand(value, Role::Result);
      context_.add_operand(low_half_);
      context_.append({.opcode = Opcode::ZeroExtend, .source_size = 4, .origin = switch_});
    }
    if (lowest == 0) return value;
    const VirtualId distance = context_.add_virtual(Kind::I64, switch_);
    context_.add_operand(distance, Role::Result);
    append_with_number(Opcode::Add, value, -lowest);
    return distance;
  }

  void branch_if(VirtualId value, Condition condition, std::uint64_t number, Edge taken,
                 Edge otherwise) {
    append_with_number(Opcode::Compare, value, number);
    context_.append({.opcode = Opcode::Branch, .condition = condition, .origin = switch_});
    blocks_.close({taken, otherwise});
  }

  // Appends an instruction whose sources are a value and a number.
  void append_with_number(Opcode opcode, VirtualId value, std::uint64_t bits) {
    const std::uint8_t size = context_.out().virtuals[value].size == 8 ? 8 : 4;
    const auto number = static_cast<std::int64_t>(bits);
    const bool is_immediate = size == 4 || fits_immediate(number);
    context_.add_operand(value);
    if (!is_immediate) context_.add_operand(context_.virtual_of_number(number));
    context_.append({.opcode = opcode,
                     .size = size,
                     .has_immediate = is_immediate,
                     .immediate = static_cast<std::int32_t>(number),
                     .origin = switch_});
  }

  Context& context_;
  BlockWriter& blocks_;
  ValueId switch_;
  ValueId condition_;
  VirtualId low_half_;  // Or the whole condition, if it has no more than 64 bits.
  Edge to_default_;
};

}  // namespace

void lower_switch(Context& context, BlockWriter& blocks) { SwitchLowering(context, blocks).run(); }

}  // namespace rootwalk::isel
