#include "regalloc/prologue.h"

#include <algorithm>
#include <array>

namespace rootwalk::regalloc {
namespace {

using machine::BlockId;
using machine::Opcode;

// A returning block up to this long is copied, for a path with no frame to return through.
constexpr std::uint32_t most_copied_instructions = 6;

class ShrinkWrapper {
 public:
  explicit ShrinkWrapper(machine::Function& function)
      : function_(function), blocks_(function.blocks.size()) {}

  void run() {
    find_frameless_blocks();
    if (!blocks_[machine::entry_block].is_frameless)
      return begin_with_prologue(machine::entry_block);

    std::vector<BlockId> layout;
    for (const BlockId block : function_.layout) {
      layout.push_back(block);
      const Facts& facts = blocks_[block];
      if (!facts.is_frameless && facts.frameless_ways_in == facts.ways_in)
        begin_with_prologue(block);
      if (!facts.is_frameless) continue;
      function_.blocks[block].has_frame = false;
      const Range edges = function_.blocks[block].successors;
      for (std::uint32_t index = 0; index < edges.count; ++index) {
        if (const BlockId added = leave_by({edges.first + index, 1})) layout.push_back(added);
      }
    }
    function_.layout = std::move(layout);
  }

 private:
  struct Facts {
    std::uint32_t ways_in = 0;
    std::uint32_t frameless_ways_in = 0;
    bool is_frameless = false;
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

  // A block can do without a frame if it and all the blocks before it can. That is worth it if a
  // return can be reached that way.
  void find_frameless_blocks() {
    const machine::Frame& frame = function_.frame;
    if (frame.has_frame_pointer() || frame.size() == 0 || needs_frame(machine::entry_block)) return;
    for (const BlockId block : function_.layout) {
      for (const machine::Edge& edge : function_.successors(block)) ++blocks_[edge.target].ways_in;
    }
    std::vector<BlockId> found;
    for (const BlockId block : function_.layout) {
      if (blocks_[block].frameless_ways_in < blocks_[block].ways_in || needs_frame(block)) continue;
      found.push_back(block);
      for (const machine::Edge& edge : function_.successors(block))
        ++blocks_[edge.target].frameless_ways_in;
    }
    std::reverse(found.begin(), found.end());
    for (const BlockId block : found) {
      const auto edges = function_.successors(block);
      blocks_[block].is_frameless =
          returns(block) || std::any_of(edges.begin(), edges.end(), [&](const machine::Edge& edge) {
            return blocks_[edge.target].is_frameless || can_copy(edge.target);
          });
      if (blocks_[block].is_frameless) continue;
      for (const machine::Edge& edge : edges) --blocks_[edge.target].frameless_ways_in;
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
  // own: a copy of the target, or a prologue. Returns it.
  BlockId leave_by(Range place) {
    const machine::Edge edge = function_.edge_pool[place][0];
    const Facts& target = blocks_[edge.target];
    if (target.frameless_ways_in == target.ways_in) return {};

    machine::Block added = function_.blocks[edge.target];
    added.has_frame = added.is_aligned = false;
    machine::Edge redirected{BlockId{function_.blocks.size()}, edge.arguments};
    if (!can_copy(edge.target)) {
      const std::array<machine::Instruction, 2> code{
          {{.opcode = Opcode::Prologue}, {.opcode = Opcode::Jump}}};
      added.instructions = function_.instruction_pool.add(code);
      added.successors = function_.edge_pool.add(std::array{edge});
      added.parameters = redirected.arguments = {};
    }
    function_.edge_pool[place][0] = redirected;
    return function_.blocks.add(added);
  }

  machine::Function& function_;
  Table<BlockId, Facts> blocks_;
};

}  // namespace

void place_prologues(machine::Function& function) { ShrinkWrapper(function).run(); }

}  // namespace rootwalk::regalloc
