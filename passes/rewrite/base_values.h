// Naming a value that holds each reference's base, and making one where there is none.
//
// Where the base search ends in a conflict, the base depends on the path taken. It is then computed
// by a *shadow* of the instruction: the same operation, on the bases of the operands.
//
//     %p.base = phi [ %a, %left ],       [ %b, %right ]
//     %p      = phi [ %a.field, %left ], [ %b.field, %right ]
//
// Shadows are made only on demand, since most derived pointers never cross a safepoint.
#pragma once

#include <cstdint>
#include <vector>

#include "ir/edit.h"
#include "ir/graph.h"
#include "ir/module.h"
#include "passes/rewrite/account.h"
#include "passes/rewrite/pointer_graph.h"
#include "passes/steps/bases.h"

namespace rootwalk::passes {

// A reference is named by its node in the graph, which is its number in the flow at that time.
class BaseValues {
 public:
  BaseValues(ir::Module& module, const PointerGraph& graph, decltype(&steps::find_bases) find_bases)
      : module_(module), graph_(graph), find_bases_(find_bases) {}

  // Runs the base search over the graph as it was last built.
  void search(ir::Function& function, RewriteAccount* account);

  // A reference's base. Makes a shadow if it has to.
  ir::ValueId demand(std::uint32_t reference);
  // The same, but absent for a conflict that was never demanded.
  ir::ValueId known(std::uint32_t reference) const { return bases_[owners_[reference]]; }

  // Completes the shadows and puts them in the function.
  void finish(RewriteAccount* account);

 private:
  bool is_conflict(std::uint32_t node) const {
    return states_[node].level == steps::BaseLevel::Conflict;
  }
  void check_states() const;
  void find_owners();
  void share_shadows();
  ir::ValueId create_shadow(std::uint32_t node);
  ir::ValueId create_splat(ir::ValueId model);
  void connect_shadow(std::uint32_t node);
  void explain(RewriteAccount& account) const;

  ir::Module& module_;
  const PointerGraph& graph_;
  decltype(&steps::find_bases) find_bases_;
  ir::Function* function_ = nullptr;

  std::vector<steps::BaseState> states_;
  // Each node's *owner* is the node that is its base, or whose shadow is.
  std::vector<std::uint32_t> owners_;
  std::vector<ir::ValueId> bases_;  // By owner.
  std::vector<ir::Insertion> shadows_;
  std::vector<std::uint32_t> unconnected_;  // Owners whose shadows still have the old operands.
  std::vector<ir::Graph::Edge> edges_;
};

}  // namespace rootwalk::passes
