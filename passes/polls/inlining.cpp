// A block is cut in two where its poll goes. The poll's entry block continues the first half, and
// the second half continues the poll's returning block, so a one-block poll adds no blocks.
#include "passes/polls/inlining.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "ir/edit.h"

namespace rootwalk::passes {

using namespace ir;

namespace {

bool is_fixed_alloca(const Function& function, ValueId value) {
  return function[value].opcode == Opcode::Alloca && function[value].block == entry_block &&
         function.operands(value)[0].is_constant();
}

class Inliner {
 public:
  Inliner(Function& function, const Function& poll)
      : function_(function), poll_(poll), values_(poll.values.size()), blocks_(poll.blocks.size()) {
    for (const BlockId block : poll.layout) {
      if (poll[poll.terminator(block)].opcode == Opcode::Return) returning_.push_back(block);
    }
  }

  void run(const Table<BlockId, ValueId>& before) {
    const std::vector<BlockId> old_layout = std::exchange(function_.layout, {});
    Table<BlockId, BlockId> last_part(before.size());
    for (const BlockId block : old_layout) {
      function_.layout.push_back(block);
      last_part[block] = before[block] ? inline_before(block, before[block]) : block;
    }
    // A block that was cut in two now leaves from its last part.
    for (const BlockId block : old_layout) {
      for (const ValueId phi : phis_of(function_, block)) {
        for (BlockId& source : function_.targets(phi)) source = last_part[source];
      }
    }
    std::vector<ValueId>& entry = function_.blocks[entry_block].instructions;
    entry.insert(entry.begin(), allocas_.begin(), allocas_.end());
    for (const ValueId alloca : allocas_) function_[alloca].block = entry_block;
  }

 private:
  // Returns the block that now holds `instruction`.
  BlockId inline_before(BlockId block, ValueId instruction) {
    std::vector<ValueId>& first_half = function_.blocks[block].instructions;
    const auto cut = std::ranges::find(first_half, instruction);
    const std::vector<ValueId> second_half(cut, first_half.end());
    first_half.erase(cut, first_half.end());

    const BlockId rest = copy_poll(block);
    for (const ValueId moved : second_half) {
      if (is_fixed_alloca(function_, moved)) {
        allocas_.push_back(moved);
      } else {
        append(function_, rest, moved);
      }
    }
    return rest;
  }

  // Returns the unfinished block in which the function goes on.
  BlockId copy_poll(BlockId start) {
    for (const BlockId block : poll_.layout) {
      blocks_[block] = block == entry_block ? start : add_block(poll_.blocks[block]);
    }
    const std::uint32_t first_copy = function_.values.size();
    for (const BlockId block : poll_.layout) {
      for (const ValueId original : poll_.blocks[block].instructions) {
        if (poll_[original].opcode != Opcode::Return) copy_instruction(original);
      }
    }
    // Only now has every operand and target got its copy.
    for (ValueId copy{first_copy}; copy.index < function_.values.size(); ++copy.index) {
      for (ValueId& operand : function_.operands(copy)) {
        if (operand.is_local()) operand = values_[operand];
      }
      for (BlockId& target : function_.targets(copy)) target = blocks_[target];
    }
    if (returning_.size() == 1) return blocks_[returning_[0]];

    const BlockId rest = add_block(function_.blocks[start]);
    for (const BlockId block : returning_) {
      const Value jump{.opcode = Opcode::Jump, .position = poll_[poll_.terminator(block)].position};
      append(function_, blocks_[block], function_.create(jump, {}, {&rest, 1}));
    }
    return rest;
  }

  void copy_instruction(ValueId original) {
    Value value = poll_[original];
    value.origin = {};
    value.suffix = Suffix::Poll;
    if (value.is_call()) value.call = function_.calls.add(poll_.call(original));
    values_[original] = function_.create(value, poll_.operands(original), poll_.targets(original));
    if (is_fixed_alloca(poll_, original)) {
      allocas_.push_back(values_[original]);
    } else {
      append(function_, blocks_[value.block], values_[original]);
    }
  }

  BlockId add_block(const Block& model) {
    function_.layout.push_back(function_.blocks.add(
        {.name = model.name, .suffix = Suffix::Poll, .position = model.position}));
    return function_.layout.back();
  }

  Function& function_;
  const Function& poll_;
  std::vector<BlockId> returning_;  // Of the poll.
  Table<ValueId, ValueId> values_;  // From the poll's to the latest copy's.
  Table<BlockId, BlockId> blocks_;
  std::vector<ValueId> allocas_;  // Outside the entry block they would grow the frame at run time.
};

}  // namespace

void inline_polls(Function& function, const Function& poll, const Table<BlockId, ValueId>& before) {
  if (!function.personality) function.personality = poll.personality;
  Inliner(function, poll).run(before);
}

}  // namespace rootwalk::passes
