// Puts the allocated function together: the scanned code, the stores, and the moves on the edges.
//
// *Stores.* A value never changes, and the collector keeps a reference's slot up to date. So
// however often a value is evicted, one store is enough, anywhere that comes before all the
// evictions. If both arms of an `if` evict it, it is stored before the branch: in their nearest
// common dominator. If that is in a loop that the definition is outside of, it is stored before the
// loop.
//
// *Edges.* The scan chose each block's registers by looking at just one way in. So a value may
// leave one block in rax, and be expected by the next in rbx. *Resolving* an edge is adding the
// moves and reloads that settle such differences, and those that pass its arguments.
#include <algorithm>
#include <array>
#include <span>
#include <utility>
#include <vector>

#include "regalloc/phases.h"

namespace rootwalk::regalloc {
namespace {

using machine::Edge;

// All the evictions of one value.
struct Evictions {
  const Sighting* earliest = nullptr;
  ir::Node dominator = no_index;  // The nearest block that comes before them all.
  bool are_all_cold = true;
};

class Resolver {
 public:
  Resolver(machine::Function& function, const Flow& flow, const Intervals& intervals,
           Scanned& scanned, Mover& mover)
      : function_(function),
        flow_(flow),
        intervals_(intervals),
        scanned_(scanned),
        mover_(mover),
        code_(function.instruction_pool),
        where_(function.virtuals.size(), no_register) {}

  void run() {
    for (const ir::Node node : flow_.order()) {
      for (const Edge& edge : function_.successors(BlockId{node})) {
        add_evictions_on_edge(BlockId{node}, edge);
      }
    }
    const std::vector<Sighting> stores = place_stores();

    code_.clear();
    for (const BlockId block : function_.blocks.ids()) {
      if (flow_.is_reachable(block.index)) continue;
      function_.blocks[block] = {.origin = function_.blocks[block].origin};
    }
    std::span<const Sighting> stores_to_come = stores;
    for (const ir::Node node : flow_.order()) add_block(BlockId{node}, stores_to_come);
  }

 private:
  // A block with one way in starts with all that it needs of its predecessor's registers.
  bool is_settled(const Edge& edge) const {
    return edge.arguments.count == 0 && flow_.predecessors(edge.target).size() == 1;
  }

  // Stores.

  // An edge evicts each value that one block leaves in a register and the next expects in a slot.
  void add_evictions_on_edge(BlockId from, const Edge& edge) {
    if (is_settled(edge)) return;
    const Range code = scanned_.blocks[from].code;
    for (const Location& held : scanned_.at_entry(edge.target)) where_[held.value] = held.reg;
    for (const Location& held : scanned_.at_exit(from)) {
      if (where_[held.value] != no_register || intervals_[held.value].block == edge.target)
        continue;
      if (intervals_.is_live(held.value, intervals_.span_of(edge.target).begin)) {
        scanned_.evictions.push_back({held.value, held.reg, from, code.first + code.count - 1});
      }
    }
    for (const Location& held : scanned_.at_entry(edge.target)) where_[held.value] = no_register;
  }

  // Returns the stores in the order of the code.
  std::vector<Sighting> place_stores() const {
    if (scanned_.evictions.empty()) return {};
    const ir::Dominators dominators(flow_.graph);
    Table<VirtualId, Evictions> by_value(function_.virtuals.size());
    for (const Sighting& eviction : scanned_.evictions) {
      Evictions& all = by_value[eviction.value];
      if (!all.earliest) all = {.earliest = &eviction, .dominator = eviction.block.index};
      if (eviction.at < all.earliest->at) all.earliest = &eviction;
      all.dominator = dominators.common(all.dominator, eviction.block.index);
      all.are_all_cold &= function_.blocks[eviction.block].is_cold;
    }

    std::vector<Sighting> stores;
    for (const Sighting& eviction : scanned_.evictions) {
      const Evictions& all = by_value[eviction.value];
      if (intervals_[eviction.value].is_updated_in_register) {
        stores.push_back(eviction);  // Each statepoint may have changed it since the last store.
      } else if (scanned_.definitions[eviction.value].reg == no_register) {
        continue;  // It starts in its slot.
      } else if (all.are_all_cold || &eviction == all.earliest) {
        // Several stores that seldom run are cheaper than one that always does.
        stores.push_back(all.are_all_cold ? eviction : one_store_for(all, dominators));
      }
    }
    std::ranges::sort(stores, {},
                      [](const Sighting& store) { return std::pair(store.at, store.value); });
    return stores;
  }

  Sighting one_store_for(const Evictions& all, const ir::Dominators& dominators) const {
    const Sighting& earliest = *all.earliest;
    const Sighting& definition = scanned_.definitions[earliest.value];
    const BlockId block = hoist_out_of_loops(all.dominator, definition.block, dominators);
    if (block == earliest.block && !follows_invoke(earliest)) return earliest;
    if (block == definition.block) return definition;
    // Nothing has evicted it on the first way here, so the block begins with it in a register.
    const Register reg = register_of(scanned_.at_entry(block), earliest.value);
    return {earliest.value, reg, block, scanned_.blocks[block].code.first};
  }

  // Climbs out of each loop around `block` that the definition is outside of.
  BlockId hoist_out_of_loops(ir::Node block, BlockId definition,
                             const ir::Dominators& dominators) const {
    for (;;) {
      const ir::LoopId loop = flow_.loops.innermost(block);
      if (!loop || flow_.loops.contains(loop, definition.index)) return BlockId{block};
      block = dominators.immediate(flow_.loops[loop].header);
    }
  }

  // A store after an invoke's call, in the same block, is not on the way to the landing pad.
  bool follows_invoke(const Sighting& moment) const {
    const Range range = scanned_.blocks[moment.block].code;
    const std::span<const Instruction> code = scanned_.code[range];
    if (code.back().opcode != Opcode::EndInvoke) return false;
    for (std::uint32_t at = range.count; at-- > moment.at - range.first;) {
      if (code[at].call && function_.calls[code[at].call].landing_pad) return false;
    }
    return true;
  }

  // The finished code.

  // Blocks come in the order of the scan, and each takes its own off the front of `stores`.
  void add_block(BlockId block, std::span<const Sighting>& stores) {
    for (const Location& held : scanned_.at_exit(block)) where_[held.value] = held.reg;
    const Range range = scanned_.blocks[block].code;
    const std::span<const Instruction> instructions = scanned_.code[range];
    const Instruction& terminator = instructions.back();

    const std::uint32_t first = code_.size();
    for (std::uint32_t index = 0; index < range.count; ++index) {
      for (; !stores.empty() && stores[0].at == range.first + index; stores = stores.subspan(1)) {
        mover_.move(code_, in_slot(stores[0].value), {stores[0].value, stores[0].reg});
      }
      if (index + 1 < range.count) code_.push(instructions[index]);
    }
    // An invoke's landing pad needs no moves: it takes the registers as it finds them.
    if (is_jump(terminator)) add_moves(function_.successors(block)[0]);
    code_.push(terminator);
    function_.blocks[block].instructions = code_.since(first);

    if (!is_jump(terminator)) add_blocks_on_edges(block, terminator.origin);
    for (const Location& held : scanned_.at_exit(block)) where_[held.value] = no_register;
  }

  void add_moves(const Edge& edge) {
    if (is_settled(edge)) return;
    for (const Location& expected : scanned_.at_entry(edge.target)) {
      if (where_[expected.value] == expected.reg) continue;
      if (intervals_[expected.value].block == edge.target) continue;  // It is a parameter.
      mover_.add_parallel(expected, {expected.value, where_[expected.value]});
    }
    const std::span<const VirtualId> arguments = function_.arguments(edge);
    for (std::size_t index = 0; index < arguments.size(); ++index) {
      const VirtualId parameter = function_.parameters(edge.target)[index];
      if (!intervals_.is_used(parameter)) continue;
      mover_.add_parallel({parameter, scanned_.definitions[parameter].reg},
                          {arguments[index], where_[arguments[index]]});
    }
    mover_.finish_parallel(code_);
  }

  // Moves before a fork would run on all its edges, so each edge's go in a block between.
  void add_blocks_on_edges(BlockId from, ir::ValueId origin) {
    const Range edges = function_.blocks[from].successors;
    for (std::uint32_t index = 0; index < edges.count; ++index) {
      const std::uint32_t first = code_.size();
      add_moves(function_.edge_pool[edges][index]);
      if (code_.size() != first) put_block_on_edge(function_, from, index, code_, first, origin);
    }
  }

  machine::Function& function_;
  const Flow& flow_;
  const Intervals& intervals_;
  Scanned& scanned_;
  Mover& mover_;
  Code& code_;
  Table<VirtualId, Register> where_;  // At one end of the edge at hand; otherwise left clear.
};

}  // namespace

BlockId put_block_on_edge(machine::Function& function, BlockId from, std::uint32_t index,
                          Code& code, std::uint32_t first, ir::ValueId origin) {
  const Range edges = function.blocks[from].successors;
  const Edge edge = function.edge_pool[edges][index];
  const machine::Block& target = function.blocks[edge.target];
  code.push({.opcode = Opcode::Jump, .origin = origin});
  const BlockId between =
      function.blocks.add({.instructions = code.since(first),
                           .successors = function.edge_pool.add(std::array{edge}),
                           .origin = target.origin,
                           .is_cold = target.is_cold || function.blocks[from].is_cold});
  function.edge_pool[edges][index] = {between};
  return between;
}

void resolve(machine::Function& function, const Flow& flow, const Intervals& intervals,
             Scanned& scanned, Mover& mover) {
  Resolver(function, flow, intervals, scanned, mover).run();
}

}  // namespace rootwalk::regalloc
