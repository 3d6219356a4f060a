// Ends an IR block as its terminator says, for both selectors.
//
// The selector has appended whatever computes: a conditional branch, a return, a tail call, an
// invoke's call. What is left is the edges, and the jumps, switches and landing pads on them.

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "ir/bits.h"
#include "target/x64/select_parts.h"

namespace rootwalk::x64 {
namespace {

using namespace isel;
using machine::Condition;
using machine::Edge;
using machine::Instruction;
using machine::Opcode;
using machine::Role;

// Jumps and branches.

void close_with_jump(Context& context, BlockWriter& blocks, Edge edge) {
  context.append({.opcode = Opcode::Jump, .origin = blocks.terminator()});
  blocks.close({edge});
}

// The DAG may have branched more than once, for a condition such as `a && b`. Each Branch but the
// last leaves early, for the target that its immediate names, and ends a machine block.
void end_branch(BlockWriter& blocks, std::span<const ir::BlockId> targets) {
  for (;;) {
    const std::span<const Instruction> code = blocks.instructions();
    const auto branch = std::ranges::find(code, Opcode::Branch, &Instruction::opcode);
    if (code.end() - branch <= 1) break;
    blocks.close_early(branch - code.begin() + 1, blocks.edge_to(targets[branch->immediate]));
  }
  blocks.close({blocks.edge_to(targets[0]), blocks.edge_to(targets[1])});
}

// Invokes.

// The unwinder lands in a block of the invoke's own. That takes the exception from its registers,
// and passes it on to the IR's landing pad after the arguments for the phis.
void write_landing_block(Context& context, BlockWriter& blocks, ValueId pad) {
  const std::array caught_kinds = {Kind::I64, Kind::I32};  // The exception, and its selector.
  const std::array caught = {context.add_virtual(caught_kinds[0], pad),
                             context.add_virtual(caught_kinds[1], pad)};
  context.add_operand(caught[0], Role::Result, machine::Register::Rax);
  context.add_operand(caught[1], Role::Result, machine::Register::Rdx);
  context.append({.opcode = Opcode::LandingPad, .origin = pad});

  Edge edge = blocks.edge_to(context[pad].block);
  const std::span<const VirtualId> for_phis = context.out().arguments(edge);
  std::vector<VirtualId> arguments(for_phis.begin(), for_phis.end());
  if (context.values[pad].uses > 0) {
    // The pad may have any type. The parts that the unwinder has nothing for are 0.
    const std::vector<Part>& parts = context.shape_of(pad).parts;
    for (std::uint32_t part = 0; part < context.virtual_count(pad); ++part) {
      if (part < caught.size() && !context.is_packed(pad) &&
          parts[part].kind == caught_kinds[part]) {
        arguments.push_back(caught[part]);
      } else {
        arguments.push_back(context.virtual_of(context.module.zero(context[pad].type), part));
      }
    }
  }
  edge.arguments = context.out().value_pool.add(arguments);
  close_with_jump(context, blocks, edge);
}

void end_invoke(Context& context, BlockWriter& blocks, ValueId invoke) {
  const std::span<const ir::BlockId> targets = context.function().targets(invoke);
  const machine::BlockId landing = blocks.add_block(targets[1]);

  // Its own call is the last that it made, since copying a `byval` argument may take one too.
  machine::CallId call;
  for (const Instruction& instruction : blocks.instructions()) {
    if (instruction.opcode == Opcode::Call && instruction.origin == invoke) call = instruction.call;
  }
  if (call) {
    context.out().calls[call].landing_pad = landing;
    context.append({.opcode = Opcode::EndInvoke, .origin = invoke});
    blocks.close({blocks.edge_to(targets[0]), Edge{landing}});
  } else {
    // An intrinsic that became no call can't throw, and its pad is left with no way in.
    close_with_jump(context, blocks, blocks.edge_to(targets[0]));
  }

  blocks.open(landing);
  write_landing_block(context, blocks, landing_pad_of(context.function(), invoke));
}

// Switches.
//
// A switch becomes a binary search over its sorted cases. The search stops early at a run that is
// dense enough for a jump table, or short enough to try one case at a time. With the cases 1, 2, 3,
// 4, 100, 200, 300 and 400, say, one compare with 100 leads to a table for the first four.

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
    close_with_jump(context_, blocks_, to_default_);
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
    const std::uint64_t last = cases.back().value - lowest;
    if (can_pass(last)) {
      const Edge in_range{blocks_.add_block()};
      branch_if(entry, Condition::BelowOrEqual, last, in_range, to_default_);
      blocks_.open(in_range.target);
    }

    // The table holds indices into the block's list of successors, which has each target once.
    std::vector<Edge> successors;
    std::map<machine::BlockId, std::uint32_t> indices;
    const auto index_of = [&](Edge edge) {
      const auto [found, is_new] = indices.emplace(edge.target, successors.size());
      if (is_new) successors.push_back(edge);
      return found->second;
    };
    const auto table_number = static_cast<std::int32_t>(context_.out().jump_tables.size());
    std::vector<std::uint32_t>& table = context_.out().jump_tables.emplace_back();
    for (const Case& next : cases) {
      while (table.size() < next.value - lowest) table.push_back(index_of(to_default_));
      table.push_back(index_of(blocks_.edge_to(next.target)));
    }
    context_.add_operand(entry);
    context_.append({.opcode = Opcode::JumpTable, .immediate = table_number, .origin = switch_});
    blocks_.close(successors);
  }

  // Whether the condition can be beyond a table's last entry: a table for all 256 values of an i8
  // needs no check.
  bool can_pass(std::uint64_t last) const {
    return last < low_mask(context_.type_of(condition_).bits);
  }

  // The low half less `lowest`, in 64 bits. A 32-bit addition clears the rest of its register, and
  // so has a load that gave the condition.
  VirtualId distance_from(std::uint64_t lowest) {
    const bool is_short = context_.shape_of(condition_).parts[0].kind == Kind::I32;
    if (lowest == 0 && !is_short) return low_half_;
    const VirtualId distance = context_.add_virtual(Kind::I64, switch_);
    context_.add_operand(distance, Role::Result);
    if (lowest != 0) {
      append_with_number(Opcode::Add, low_half_, -lowest);
      return distance;
    }
    const bool is_loaded = condition_.is_local() &&
                           context_[condition_].opcode == ir::Opcode::Load &&
                           context_[condition_].type == ir::types::i32;
    context_.add_operand(low_half_);
    context_.append(
        is_loaded ? Instruction{.opcode = Opcode::Copy, .origin = switch_}
                  : Instruction{.opcode = Opcode::ZeroExtend, .source_size = 4, .origin = switch_});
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

void end_block(Context& context, BlockWriter& blocks) {
  const ValueId terminator = blocks.terminator();
  const ir::Opcode opcode = context[terminator].opcode;
  const std::span<const ir::BlockId> targets = context.function().targets(terminator);
  blocks.collect_arguments();
  if (targets.empty()) return blocks.close({});
  if (opcode == ir::Opcode::Branch) return end_branch(blocks, targets);
  if (opcode == ir::Opcode::Invoke) return end_invoke(context, blocks, terminator);
  if (opcode == ir::Opcode::Switch) return SwitchLowering(context, blocks).run();
  if (opcode == ir::Opcode::Jump)
    return close_with_jump(context, blocks, blocks.edge_to(targets[0]));
  throw Error(context[terminator].position, "unsupported: the edges of this terminator");
}

}  // namespace rootwalk::x64
