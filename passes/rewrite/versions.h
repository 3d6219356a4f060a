// Giving each version of a reference a value, as the relocation step plans (steps/relocation.h).
//
// Every relocate of the plan becomes a gc.relocate. A merge becomes a phi only if different
// versions reach it, and is otherwise just another name for the one that does. The new instructions
// are in no block yet: statepoints.h puts them in place.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "ir/function.h"
#include "ir/graph.h"
#include "passes/rewrite/account.h"
#include "passes/rewrite/reference_flow.h"
#include "passes/steps/relocation.h"

namespace rootwalk::passes {

class Versions {
 public:
  Versions(const ReferenceFlow& flow, decltype(&steps::plan_relocations) plan_relocations)
      : flow_(flow), plan_relocations_(plan_relocations) {}

  // Makes the plan and its values, and has each operand read the right one.
  void create(ir::Function& function, const steps::LiveSets& live, RewriteAccount* account);

  std::span<const steps::Relocate> relocates() const { return plan_.relocates; }
  // The gc.relocate for one of those, and the version that the collector is handed for it.
  ir::ValueId after(std::uint32_t relocate) const { return values_[first_relocate_ + relocate]; }
  ir::ValueId before(std::uint32_t relocate) const;

  ir::ValueId read_by(std::uint32_t use) const;
  std::span<const ir::ValueId> phis_in(std::uint32_t block) const { return phis_in_[block]; }

 private:
  void check_plan() const;
  void create_relocates();
  void create_phis();
  void connect_phis();
  void rewrite_operands();
  ir::ValueId create_version(std::uint32_t reference, ir::Opcode opcode, ir::Suffix suffix);
  ir::Node node_of(std::uint32_t reference, steps::Version version) const;

  const ReferenceFlow& flow_;
  decltype(&steps::plan_relocations) plan_relocations_;
  ir::Function* function_ = nullptr;
  steps::Relocations plan_;

  // The versions form a graph for `find_originals`. Its nodes are a root, and then the originals,
  // the relocates and the merges.
  static constexpr ir::Node root = 0;
  static constexpr ir::Node first_original = 1;
  ir::Node first_relocate_ = 0;
  ir::Node first_merge_ = 0;
  std::vector<ir::Graph::Edge> edges_;
  std::vector<ir::ValueId> values_;  // By node.

  std::vector<ir::ValueId> phis_;  // By merge; absent if it needs none.
  Groups<ir::ValueId> phis_in_;    // By block.
  std::vector<Groups<ir::ValueId>::Entry> phi_entries_;
  Groups<steps::MergeInput> inputs_of_;  // By merge.
  std::vector<Groups<steps::MergeInput>::Entry> input_entries_;
};

}  // namespace rootwalk::passes
