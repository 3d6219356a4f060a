#include "regalloc/stores.h"

#include <algorithm>
#include <span>
#include <utility>

namespace rootwalk::regalloc {
namespace {

// All the evictions of one value.
struct Evictions {
  const Sighting* earliest = nullptr;
  ir::Node dominator = no_index;  // The nearest block that comes before them all.
  bool are_all_cold = true;
};

class StorePlacer {
 public:
  StorePlacer(const machine::Function& function, const Flow& flow, const Intervals& intervals,
              Scanned& scanned)
      : function_(function), flow_(flow), intervals_(intervals), scanned_(scanned) {}

  std::vector<Sighting> run() {
    for (const ir::Node node : flow_.order()) {
      for (const machine::Edge& edge : function_.successors(BlockId{node})) {
        add_evictions_on_edge(BlockId{node}, edge);
      }
    }
    if (scanned_.evictions.empty()) return {};

    const Table<VirtualId, Evictions> by_value = summarize_evictions();
    std::vector<Sighting> stores;
    for (const Sighting& eviction : scanned_.evictions) {
      const Evictions& all = by_value[eviction.value];
      if (intervals_[eviction.value].is_updated_in_register) {
        stores.push_back(eviction);  // Each statepoint may have changed it since the last store.
      } else if (scanned_.definitions[eviction.value].reg == Register::None) {
        continue;  // It was born in its slot.
      } else if (all.are_all_cold || &eviction == all.earliest) {
        // Several stores that seldom run are cheaper than one that always does.
        stores.push_back(all.are_all_cold ? eviction : one_store_for(all));
      }
    }
    std::ranges::sort(stores, {},
                      [](const Sighting& store) { return std::pair(store.at, store.value); });
    return stores;
  }

 private:
  // An edge evicts each value that one block leaves in a register, and the next expects in its
  // slot.
  void add_evictions_on_edge(BlockId from, const machine::Edge& edge) {
    // A block with one way in starts with all that it needs of its predecessor's registers.
    if (flow_.predecessors(edge.target).size() == 1 && edge.arguments.count == 0) return;
    const Range code = scanned_.blocks[from].code;
    for (const Location& held : scanned_.at_exit(from)) {
      const bool is_live_in = intervals_[held.value].block != edge.target &&
                              intervals_.is_live(held.value, intervals_.span_of(edge.target).begin);
      if (is_live_in && register_of(scanned_.at_entry(edge.target), held.value) == Register::None) {
        scanned_.evictions.push_back({held.value, held.reg, from, code.first + code.count - 1});
      }
    }
  }

  Table<VirtualId, Evictions> summarize_evictions() const {
    Table<VirtualId, Evictions> by_value(function_.virtuals.size());
    for (const Sighting& eviction : scanned_.evictions) {
      Evictions& all = by_value[eviction.value];
      if (!all.earliest) all = {.earliest = &eviction, .dominator = eviction.block.index};
      if (eviction.at < all.earliest->at) all.earliest = &eviction;
      all.dominator = flow_.dominators.common(all.dominator, eviction.block.index);
      all.are_all_cold &= function_.blocks[eviction.block].is_cold;
    }
    return by_value;
  }

  Sighting one_store_for(const Evictions& all) const {
    const Sighting& earliest = *all.earliest;
    const Sighting& definition = scanned_.definitions[earliest.value];
    const BlockId block = hoist_out_of_loops(all.dominator, definition.block);
    if (block == earliest.block && !follows_invoke(earliest)) return earliest;
    if (block == definition.block) return definition;
    // Nothing has evicted it on the first way here, so the block begins with it in a register.
    const Register reg = register_of(scanned_.at_entry(block), earliest.value);
    return {earliest.value, reg, block, scanned_.blocks[block].code.first};
  }

  // Climbs out of each loop around `block` that the definition is outside of.
  BlockId hoist_out_of_loops(ir::Node block, BlockId definition) const {
    for (;;) {
      const ir::LoopId loop = flow_.loops.innermost(block);
      if (!loop || flow_.loops.contains(loop, definition.index)) return BlockId{block};
      block = flow_.dominators.immediate(flow_.loops[loop].header);
    }
  }

  // What follows an invoke's call in its block is not on the way to the landing pad.
  bool follows_invoke(const Sighting& moment) const {
    const Range range = scanned_.blocks[moment.block].code;
    const std::span<const machine::Instruction> code = scanned_.code[range];
    if (code.back().opcode != machine::Opcode::EndInvoke) return false;
    for (std::uint32_t at = range.count; at-- > moment.at - range.first;) {
      if (code[at].call && function_.calls[code[at].call].landing_pad) return false;
    }
    return true;
  }

  const machine::Function& function_;
  const Flow& flow_;
  const Intervals& intervals_;
  Scanned& scanned_;
};

}  // namespace

std::vector<Sighting> place_stores(const machine::Function& function, const Flow& flow,
                                   const Intervals& intervals, Scanned& scanned) {
  return StorePlacer(function, flow, intervals, scanned).run();
}

}  // namespace rootwalk::regalloc
