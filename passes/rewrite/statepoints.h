// Carrying out the relocation step's plan: each call becomes a statepoint that lists its roots,
// followed by a gc.result and a gc.relocate for each root, and each use reads the right version.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "ir/graph.h"
#include "passes/rewrite/reference_flow.h"
#include "passes/rewrite_statepoints.h"

namespace rootwalk::passes {

struct Roots {
  std::span<const ir::ValueId> calls;  // As given to the flow.
  std::span<const StackCell> cells;
  const Table<ir::ValueId, ir::ValueId>& bases;  // Of each derived root; absent for a base.
};

// One object serves many functions in turn, to reuse its storage.
class StatepointWriter {
 public:
  StatepointWriter(ir::Module& module, ReferenceFlow& flow, const RewriteSteps& steps)
      : module_(module), flow_(flow), steps_(steps) {}

  // The flow and its liveness must be up to date.
  void run(ir::Function& function, const Roots& roots, RewriteAccount* account);

 private:
  using Numbers = Groups<std::uint32_t>;

  void check_plan() const;
  void create_versions();
  void connect_merges();
  ir::ValueId create_version(std::uint32_t reference, ir::Opcode opcode, ir::Suffix suffix);
  ir::Node node_of(std::uint32_t reference, steps::Version version) const;
  ir::ValueId value_of(std::uint32_t reference, steps::Version version) const;

  void rewrite_uses();
  ir::ValueId wrap(std::uint32_t call, const Roots& roots);
  std::uint32_t list_as_live(ir::ValueId value);
  void rebuild_block(std::uint32_t block);
  void explain(const Roots& roots, RewriteAccount& account) const;

  template <class Item, class Key>
  void group(Numbers& groups, std::uint32_t keys, const std::vector<Item>& items, Key key);

  ir::Module& module_;
  ReferenceFlow& flow_;
  const RewriteSteps& steps_;
  ir::Function* function_ = nullptr;

  steps::Relocations plan_;
  Numbers relocates_at_;  // By safepoint.
  Numbers relocates_of_;  // By call.
  Numbers base_uses_of_;  // By call.
  Numbers merges_in_;     // By block.
  Numbers inputs_of_;     // By merge.

  // The graph of versions has a root, then the originals, the relocates and the merges.
  std::vector<ir::Graph::Edge> edges_;
  std::vector<ir::ValueId> versions_;  // By node.
  std::vector<bool> needs_phi_;        // By merge.

  std::vector<ir::ValueId> statepoints_;      // By call.
  std::vector<ir::ValueId> current_bases_;    // By reference, at the call being wrapped.
  std::vector<ir::ValueId> live_;             // Its "gc-live" list.
  Table<ir::ValueId, std::uint32_t> places_;  // Where each value was last put in that list.

  std::vector<Numbers::Entry> pairs_;  // Scratch.
  std::vector<ir::ValueId> values_;
};

}  // namespace rootwalk::passes
