// A switch is a binary search over its sorted cases, which stops early at a run that is dense
// enough for a jump table.

#include <algorithm>
#include <array>
#include <map>

#include "isel/control_flow.h"

namespace rootwalk::isel {

using machine::Condition;
using machine::Edge;
using machine::Role;

namespace {

constexpr std::size_t fewest_table_cases = 4;
constexpr std::uint64_t most_entries_per_case = 10;

}  // namespace

void ControlFlow::lower_switch(ValueId terminator) {
  const ir::Function& function = context_.function();
  const auto operands = function.operands(terminator);
  const auto targets = function.targets(terminator);
  const bool is_wide = context_.shape_of(operands[0]).parts.size() > 1;

  std::map<std::uint64_t, std::vector<Case>> by_high_half;
  for (std::size_t index = 1; index < operands.size(); ++index) {
    const ir::Constant& number = context_.module.constants[operands[index]];
    by_high_half[number.high].push_back({number.low, targets[index]});
  }
  default_ = targets[0];
  switched_ = context_.virtual_of(operands[0]);
  for (auto& [high, cases] : by_high_half) {
    std::sort(cases.begin(), cases.end(), [](Case a, Case b) { return a.value < b.value; });
    if (!is_wide) return lower_cases(cases);
    const Edge equal{add_block(block_)};
    const Edge other{add_block(block_)};
    compare_and_branch(context_.virtual_of(operands[0], 1), high, Condition::Equal, equal, other);
    open(equal.target);
    lower_cases(cases);
    open(other.target);
  }
  jump(std::array{edge_to(default_)});
}

void ControlFlow::lower_cases(std::span<const Case> cases) {
  if (cases.size() == 1) {
    return compare_and_branch(switched_, cases[0].value, Condition::Equal, edge_to(cases[0].target),
                              edge_to(default_));
  }
  if (cases.size() < fewest_table_cases) {
    const Edge rest{add_block(block_)};
    compare_and_branch(switched_, cases[0].value, Condition::Equal, edge_to(cases[0].target), rest);
    open(rest.target);
    return lower_cases(cases.subspan(1));
  }
  if (cases.back().value - cases.front().value < most_entries_per_case * cases.size()) {
    return lower_jump_table(cases);
  }
  const std::size_t middle = cases.size() / 2;
  const Edge below{add_block(block_)};
  const Edge rest{add_block(block_)};
  compare_and_branch(switched_, cases[middle].value, Condition::Below, below, rest);
  open(below.target);
  lower_cases(cases.first(middle));
  open(rest.target);
  lower_cases(cases.subspan(middle));
}

void ControlFlow::lower_jump_table(std::span<const Case> cases) {
  const ValueId origin = context_.function().terminator(block_);
  machine::Function& out = context_.out();
  const std::uint64_t lowest = cases.front().value;
  const std::uint64_t highest_entry = cases.back().value - lowest;

  VirtualId entry = switched_;
  if (context_.shape_of(context_.function().operands(origin)[0]).parts[0].kind == Kind::I32) {
    entry = context_.add_virtual(Kind::I64, origin);
    context_.append({.opcode = machine::Opcode::ZeroExtend, .source_size = 4, .origin = origin},
                    {{entry, Role::Result}, {switched_}});
  }
  if (lowest != 0) {
    const VirtualId from_lowest = context_.add_virtual(Kind::I64, origin);
    apply(machine::Opcode::Add, from_lowest, entry, -lowest);
    entry = from_lowest;
  }
  const Edge in_range{add_block(block_)};
  compare_and_branch(entry, highest_entry, Condition::BelowOrEqual, in_range, edge_to(default_));

  open(in_range.target);
  std::vector<Edge> successors;
  std::map<ir::BlockId, std::uint32_t> places;
  const auto place_of = [&](ir::BlockId target) {
    const auto [at, is_new] = places.emplace(target, successors.size());
    if (is_new) successors.push_back(edge_to(target));
    return at->second;
  };
  std::vector<std::uint32_t>& table = out.jump_tables.emplace_back();
  for (const Case& next : cases) {
    while (table.size() < next.value - lowest) table.push_back(place_of(default_));
    table.push_back(place_of(next.target));
  }
  context_.append({.opcode = machine::Opcode::JumpTable,
                   .immediate = static_cast<std::int32_t>(out.jump_tables.size() - 1),
                   .origin = origin},
                  {{entry}});
  close(successors);
}

void ControlFlow::compare_and_branch(VirtualId value, std::uint64_t number, Condition condition,
                                     Edge taken, Edge otherwise) {
  apply(machine::Opcode::Compare, {}, value, number);
  context_.append({.opcode = machine::Opcode::Branch,
                   .condition = condition,
                   .origin = context_.function().terminator(block_)},
                  {});
  close(std::array{taken, otherwise});
}

// Appends `result = value op number`.
void ControlFlow::apply(machine::Opcode opcode, VirtualId result, VirtualId value,
                        std::uint64_t number) {
  Pool<machine::Operand>& operands = context_.out().operand_pool;
  const bool is_long = context_.out().virtuals[value].size == 8;
  const auto signed_number = static_cast<std::int64_t>(number);
  const machine::Instruction instruction{.opcode = opcode,
                                         .size = static_cast<std::uint8_t>(is_long ? 8 : 4),
                                         .has_immediate = !is_long || fits_immediate(signed_number),
                                         .immediate = static_cast<std::int32_t>(number),
                                         .origin = context_.function().terminator(block_)};
  const std::uint32_t first = operands.size();
  if (result) operands.push({result, Role::Result});
  operands.push({value});
  if (!instruction.has_immediate) {
    operands.push({context_.virtual_of(Recipe{Recipe::Kind::Number, 0, signed_number})});
  }
  context_.append(instruction, first);
}

}  // namespace rootwalk::isel
