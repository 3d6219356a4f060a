#include "regalloc/assemble.h"

#include <array>

namespace rootwalk::regalloc {
namespace {

using machine::Opcode;

class Assembler {
 public:
  Assembler(machine::Function& function, const Intervals& intervals, const Scanned& scanned,
            Mover& mover)
      : function_(function),
        intervals_(intervals),
        scanned_(scanned),
        mover_(mover),
        code_(function.instruction_pool),
        at_exit_(function.virtuals.size(), Register::None) {}

  // Takes the block's stores off the front of `stores`.
  void add_block(BlockId block, std::span<const Sighting>& stores) {
    const Scanned::Block& scanned = scanned_.blocks[block];
    const auto instructions = scanned_.code[scanned.code];
    const machine::Instruction& terminator = instructions.back();
    for (const Location& held : scanned_.held[scanned.at_exit]) at_exit_[held.value] = held.reg;

    const std::uint32_t first = code_.size();

    for (std::uint32_t index = 0; index < instructions.size(); ++index) {
      for (; !stores.empty() && stores[0].at == scanned.code.first + index;
           stores = stores.subspan(1)) {
        mover_.move(code_, {stores[0].value}, {stores[0].value, stores[0].reg});
      }
      if (index + 1 < instructions.size()) code_.push(instructions[index]);
    }
    // A jump's second successor is a landing pad, which takes the registers as it finds them.
    if (terminator.opcode == Opcode::Jump) add_edge_moves(function_.successors(block)[0]);
    code_.push(terminator);
    function_.blocks[block].instructions = code_.since(first);

    if (terminator.opcode != Opcode::Jump) {
      const Range edges = function_.blocks[block].successors;
      for (std::uint32_t index = 0; index < edges.count; ++index)
        split_if_needed(block, {edges.first + index, 1}, terminator);
    }
    for (const Location& held : scanned_.held[scanned.at_exit])
      at_exit_[held.value] = Register::None;
  }

 private:
  void add_edge_moves(const machine::Edge& edge) {
    for (const Location& expected : scanned_.held[scanned_.blocks[edge.target].at_entry]) {
      if (intervals_[expected.value].block == edge.target) continue;  // It is a parameter.
      mover_.add_parallel(expected, {expected.value, at_exit_[expected.value]});
    }
    const auto arguments = function_.arguments(edge);
    for (std::size_t index = 0; index < arguments.size(); ++index) {
      const VirtualId parameter = function_.parameters(edge.target)[index];
      if (!intervals_.is_used(parameter)) continue;
      mover_.add_parallel({parameter, scanned_.definitions[parameter].reg},
                          {arguments[index], at_exit_[arguments[index]]});
    }
    mover_.finish_parallel(code_);
  }

  void split_if_needed(BlockId from, Range place, const machine::Instruction& terminator) {
    const machine::Edge edge = function_.edge_pool[place][0];
    const std::uint32_t first = code_.size();
    add_edge_moves(edge);
    if (code_.size() == first) return;
    code_.push({.opcode = Opcode::Jump, .origin = terminator.origin});
    const machine::Block& target = function_.blocks[edge.target];
    const BlockId between =
        function_.blocks.add({.instructions = code_.since(first),
                              .successors = function_.edge_pool.add(std::array{edge}),
                              .origin = target.origin,
                              .is_cold = target.is_cold || function_.blocks[from].is_cold});
    function_.edge_pool[place][0] = {between};
  }

  machine::Function& function_;
  const Intervals& intervals_;
  const Scanned& scanned_;
  Mover& mover_;
  Code& code_;
  Table<VirtualId, Register> at_exit_;  // Of the block being added.
};

}  // namespace

void assemble(machine::Function& function, const Flow& flow, const Intervals& intervals,
              const Scanned& scanned, std::span<const Sighting> stores, Mover& mover) {
  function.instruction_pool.clear();
  for (const BlockId block : function.blocks.ids()) {
    if (!flow.is_reachable(block.index))
      function.blocks[block] = {.origin = function.blocks[block].origin};
  }
  Assembler assembler(function, intervals, scanned, mover);
  for (const ir::Node node : flow.order()) assembler.add_block(BlockId{node}, stores);
}

}  // namespace rootwalk::regalloc
