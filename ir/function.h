// A function's body: blocks of instructions in SSA form.
//
// Parameters and instructions share one table of values. A pass edits a function by adding values
// and changing the blocks' lists. Removed values and blocks keep their entries, so that an id from
// the input means the same thing in every later stage.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "ir/constant.h"
#include "ir/id.h"
#include "ir/instruction.h"
#include "ir/source.h"

namespace rootwalk::ir {

struct Block {
  NameId name;
  Suffix suffix = Suffix::None;
  Position position;
  std::vector<ValueId> instructions;  // Phis first and a terminator last; empty once removed.
};

inline constexpr BlockId entry_block{0};

struct Function {
  GlobalId global;      // Its name, signature and attributes.
  std::string gc;       // The strategy after `gc`, or empty.
  ValueId personality;  // A constant, if there is one.

  std::uint32_t parameter_count = 0;  // Parameter i is ValueId{i}.
  Table<ValueId, Value> values;
  Table<BlockId, Block> blocks;
  std::vector<BlockId> layout;  // The blocks that exist, in printing order.
  Table<CallId, Call> calls;
  Pool<ValueId> operand_pool;
  Pool<BlockId> target_pool;

  bool uses_statepoints() const { return gc == "statepoint-example" || gc == "coreclr"; }

  // References and spans are invalidated by `create`.
  Value& operator[](ValueId id) { return values[id]; }
  const Value& operator[](ValueId id) const { return values[id]; }
  std::span<ValueId> operands(ValueId id) { return operand_pool[values[id].operands]; }
  std::span<const ValueId> operands(ValueId id) const { return operand_pool[values[id].operands]; }
  std::span<BlockId> targets(ValueId id) { return target_pool[values[id].targets]; }
  std::span<const BlockId> targets(ValueId id) const { return target_pool[values[id].targets]; }

  IdRange<ValueId> parameters() const { return {parameter_count}; }
  bool is_parameter(ValueId id) const { return id.index < parameter_count; }

  ValueId terminator(BlockId block) const { return blocks[block].instructions.back(); }
  std::span<const BlockId> successors(BlockId block) const { return targets(terminator(block)); }

  const Call& call(ValueId id) const { return calls[values[id].call]; }
  bool is_statepoint(ValueId id) const { return values[id].is_call() && call(id).is_statepoint; }
  CallOperands call_operands(ValueId id) const {
    const Call& info = call(id);
    const std::span<const ValueId> all = operands(id);
    const std::size_t deopt = 1 + info.argument_count;
    const std::size_t transition = deopt + info.deopt_count;
    return {all[0], all.subspan(1, info.argument_count), all.subspan(deopt, info.deopt_count),
            all.subspan(transition, info.transition_count),
            all.subspan(transition + info.transition_count)};
  }

  // Adds a value, which is its own origin unless it names one. The caller puts it in a block.
  ValueId create(Value value, std::span<const ValueId> operands = {},
                 std::span<const BlockId> targets = {}) {
    value.operands = operand_pool.add(operands);
    value.targets = target_pool.add(targets);
    if (!value.origin) value.origin = ValueId{values.size()};
    return values.add(value);
  }

  // Empties the function and keeps its storage for the next.
  void clear();
};

// The phis that a block starts with.
std::span<const ValueId> phis_of(const Function& function, BlockId block);

// The statepoint that each token stands for: a statepoint's own, or for a landing pad, that of the
// one invoke that unwinds to it. Absent for every other value. Indexed by the token.
Table<ValueId, ValueId> statepoints_of_tokens(const Function& function);

}  // namespace rootwalk::ir
