#include "regalloc/prologue.h"

#include <algorithm>
#include <array>
#include <span>
#include <utility>
#include <vector>

#include "target/x64/frame.h"
#include "target/x64/instructions.h"

namespace rootwalk::regalloc {
namespace {

using machine::BlockId;
using machine::Edge;
using machine::Opcode;

// A returning block up to this long is copied, for a path with no frame to return through.
constexpr std::uint32_t most_copied_instructions = 6;

class ShrinkWrapper {
 public:
  explicit ShrinkWrapper(machine::Function& function)
      : function_(function), blocks_(function.blocks.size()) {}

  void run() {
    find_frameless_blocks();
    if (!blocks_[machine::entry_block].is_frameless) {
      begin_with_prologue(machine::entry_block);
      return;
    }

    std::vector<BlockId> layout;
    for (const BlockId block : function_.layout) {
      layout.push_back(block);
      if (blocks_[block].is_frameless) {
        function_.blocks[block].has_frame = false;
        add_blocks_on_edges(block, layout);
      } else if (blocks_[block].is_entered_frameless()) {
        begin_with_prologue(block);
      }
    }
    function_.layout = std::move(layout);
  }

 private:
  struct Facts {
    std::uint32_t ways_in = 0;
    std::uint32_t frameless_ways_in = 0;
    bool is_frameless = false;

    bool is_entered_frameless() const { return frameless_ways_in == ways_in; }
  };

  bool needs_frame(BlockId block) const {
    for (const machine::Instruction& instruction : function_.instructions(block)) {
      const machine::AddressKind address = instruction.address.kind;
      if (instruction.opcode == Opcode::Call || instruction.opcode == Opcode::SaveStack ||
          address == machine::AddressKind::Slot || address == machine::AddressKind::Outgoing) {
        return true;
      }
      for (const machine::Operand& operand : function_.operands(instruction)) {
        const bool is_in_frame =
            function_.virtuals[operand.value].recipe.kind == machine::Recipe::Kind::Slot;
        if (is_in_frame || machine::callee_saved.contains(operand.reg)) return true;
      }
    }
    return false;
  }

  bool returns(BlockId block) const {
    const Opcode last = function_.instructions(block).back().opcode;
    return last == Opcode::Return || last == Opcode::TailCall;
  }
  bool can_copy(BlockId block) const {
    return returns(block) && function_.instructions(block).size() <= most_copied_instructions &&
           !needs_frame(block);
  }

  // A block can do without a frame if it and all the blocks before it can. That is worth it only if
  // a return can be reached that way. So a walk forward finds the candidates, and a walk backward
  // keeps those that lead to a return.
  void find_frameless_blocks() {
    const machine::Frame& frame = function_.frame;
    if (has_frame_pointer(frame) || frame.tail_room != 0 || frame.size() == 0 ||
        needs_frame(machine::entry_block)) {
      return;
    }
    for (const BlockId block : function_.layout) {
      for (const Edge& edge : function_.successors(block)) ++blocks_[edge.target].ways_in;
    }

    std::vector<BlockId> candidates;
    for (const BlockId block : function_.layout) {
      if (!blocks_[block].is_entered_frameless() || needs_frame(block)) continue;
      candidates.push_back(block);
      for (const Edge& edge : function_.successors(block)) ++blocks_[edge.target].frameless_ways_in;
    }

    const auto leads_to_return = [&](const Edge& edge) {
      return blocks_[edge.target].is_frameless || can_copy(edge.target);
    };
    std::ranges::reverse(candidates);
    for (const BlockId block : candidates) {
      const std::span<const Edge> edges = function_.successors(block);
      blocks_[block].is_frameless = returns(block) || std::ranges::any_of(edges, leads_to_return);
      if (blocks_[block].is_frameless) continue;
      for (const Edge& edge : edges) --blocks_[edge.target].frameless_ways_in;
    }
  }

  void begin_with_prologue(BlockId id) {
    auto& code = function_.instruction_pool;
    machine::Block& block = function_.blocks[id];
    const std::uint32_t first = code.size();
    code.push({.opcode = Opcode::Prologue});
    for (std::uint32_t index = 0; index < block.instructions.count; ++index) {
      code.push(machine::Instruction(code[block.instructions][index]));
    }
    block.instructions = code.since(first);
    block.has_frame = false;
  }

  // An edge from a frameless block to one that other edges enter with a frame needs a block of its
  // own.
  void add_blocks_on_edges(BlockId from, std::vector<BlockId>& layout) {
    const Range edges = function_.blocks[from].successors;
    for (std::uint32_t index = 0; index < edges.count; ++index) {
      const Edge edge = function_.edge_pool[edges][index];
      if (blocks_[edge.target].is_entered_frameless()) continue;
      const Edge redirected = add_block_on(edge);
      function_.edge_pool[edges][index] = redirected;
      layout.push_back(redirected.target);
    }
  }

  // The block is a copy of the target, or a prologue that jumps to it. Returns the edge into it.
  Edge add_block_on(Edge edge) {
    machine::Block added = function_.blocks[edge.target];
    added.has_frame = false;
    added.is_aligned = false;
    if (can_copy(edge.target)) return {function_.blocks.add(added), edge.arguments};

    const std::array code = {machine::Instruction{.opcode = Opcode::Prologue},
                             machine::Instruction{.opcode = Opcode::Jump}};
    added.parameters = {};
    added.instructions = function_.instruction_pool.add(code);
    added.successors = function_.edge_pool.add(std::array{edge});
    return {function_.blocks.add(added)};
  }

  machine::Function& function_;
  Table<BlockId, Facts> blocks_;
};

}  // namespace

void place_prologues(machine::Function& function) { ShrinkWrapper(function).run(); }

}  // namespace rootwalk::regalloc
