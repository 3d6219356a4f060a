#include "regalloc/resolve.h"

#include <array>

namespace rootwalk::regalloc {
namespace {

using machine::Edge;
using machine::Instruction;
using machine::Opcode;

class Resolver {
 public:
  Resolver(machine::Function& function, const Intervals& intervals, const Scanned& scanned,
           std::span<const Sighting> stores, Mover& mover)
      : function_(function),
        intervals_(intervals),
        scanned_(scanned),
        stores_(stores),
        mover_(mover),
        code_(function.instruction_pool),
        at_exit_(function.virtuals.size(), Register::None) {}

  // The blocks must come in the order in which they were scanned.
  void add_block(BlockId block) {
    for (const Location& held : scanned_.at_exit(block)) at_exit_[held.value] = held.reg;
    const Range range = scanned_.blocks[block].code;
    const std::span<const Instruction> instructions = scanned_.code[range];
    const Instruction& terminator = instructions.back();

    const std::uint32_t first = code_.size();
    for (std::uint32_t index = 0; index < range.count; ++index) {
      add_stores_before(range.first + index);
      if (index + 1 < range.count) code_.push(instructions[index]);
    }
    // A jump's second successor is a landing pad, which takes the registers as it finds them.
    const bool is_jump = info(terminator.opcode).form == machine::Form::Jump;
    if (is_jump) add_moves(function_.successors(block)[0]);
    code_.push(terminator);
    function_.blocks[block].instructions = code_.since(first);

    if (!is_jump) add_blocks_on_edges(block, terminator.origin);
    for (const Location& held : scanned_.at_exit(block)) at_exit_[held.value] = Register::None;
  }

 private:
  void add_stores_before(std::uint32_t instruction) {
    for (; !stores_.empty() && stores_[0].at == instruction; stores_ = stores_.subspan(1)) {
      const Sighting& store = stores_[0];
      mover_.move(code_, in_slot(store.value), {store.value, store.reg});
    }
  }

  void add_moves(const Edge& edge) {
    for (const Location& expected : scanned_.at_entry(edge.target)) {
      if (intervals_[expected.value].block == edge.target) continue;  // It is a parameter.
      mover_.add_parallel(expected, {expected.value, at_exit_[expected.value]});
    }
    const std::span<const VirtualId> arguments = function_.arguments(edge);
    for (std::size_t index = 0; index < arguments.size(); ++index) {
      const VirtualId parameter = function_.parameters(edge.target)[index];
      if (!intervals_.is_used(parameter)) continue;
      mover_.add_parallel({parameter, scanned_.definitions[parameter].reg},
                          {arguments[index], at_exit_[arguments[index]]});
    }
    mover_.finish_parallel(code_);
  }

  // Moves before a fork would run on all its edges, so each edge's go in a block between.
  void add_blocks_on_edges(BlockId from, ir::ValueId origin) {
    const Range edges = function_.blocks[from].successors;
    for (std::uint32_t index = 0; index < edges.count; ++index) {
      const Edge edge = function_.edge_pool[edges][index];
      const std::uint32_t first = code_.size();
      add_moves(edge);
      if (code_.size() == first) continue;
      code_.push({.opcode = Opcode::Jump, .origin = origin});
      const machine::Block& target = function_.blocks[edge.target];
      const BlockId between =
          function_.blocks.add({.instructions = code_.since(first),
                                .successors = function_.edge_pool.add(std::array{edge}),
                                .origin = target.origin,
                                .is_cold = target.is_cold || function_.blocks[from].is_cold});
      function_.edge_pool[edges][index] = {between};
    }
  }

  machine::Function& function_;
  const Intervals& intervals_;
  const Scanned& scanned_;
  std::span<const Sighting> stores_;  // Those that are still to come.
  Mover& mover_;
  Code& code_;
  Table<VirtualId, Register> at_exit_;  // Of the block being added.
};

}  // namespace

void resolve(machine::Function& function, const Flow& flow, const Intervals& intervals,
             const Scanned& scanned, std::span<const Sighting> stores, Mover& mover) {
  function.instruction_pool.clear();
  for (const BlockId block : function.blocks.ids()) {
    if (flow.is_reachable(block.index)) continue;
    function.blocks[block] = {.origin = function.blocks[block].origin};
  }
  Resolver resolver(function, intervals, scanned, stores, mover);
  for (const ir::Node node : flow.order()) resolver.add_block(BlockId{node});
}

}  // namespace rootwalk::regalloc
