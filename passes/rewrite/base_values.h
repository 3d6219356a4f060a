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
#include "passes/rewrite/pointer_graph.h"
#include "passes/rewrite/reference_flow.h"
#include "passes/rewrite_statepoints.h"

namespace rootwalk::passes {

// References are named by their numbers in the flow at the time of `search`. One object serves many
// functions in turn, to reuse its storage.
class BaseValues {
 public:
  BaseValues(ir::Module& module, const ReferenceFlow& flow, const RewriteSteps& steps)
      : module_(module), steps_(steps), graph_(module, flow, steps.follow_lane) {}

  void search(ir::Function& function, RewriteAccount* account);

  // Makes a shadow if it has to.
  ir::ValueId demand(std::uint32_t reference);
  // Absent for a conflict that was never demanded.
  ir::ValueId known(std::uint32_t reference) const { return bases_[owners_[reference]]; }

  // Completes the shadows and puts them in the function.
  void finish(RewriteAccount* account);

 private:
  void check_states() const;
  void find_owners();
  ir::ValueId create_shadow(std::uint32_t node);
  void connect_shadow(std::uint32_t node);
  void explain(RewriteAccount& account) const;

  ir::Module& module_;
  const RewriteSteps& steps_;
  PointerGraph graph_;
  ir::Function* function_ = nullptr;

  std::vector<steps::BaseState> states_;
  std::vector<std::uint32_t> owners_;  // The node that is, or whose shadow is, each node's base.
  std::vector<ir::ValueId> bases_;     // By owner.
  std::vector<std::uint32_t> unconnected_;
  std::vector<ir::Insertion> shadows_;
  std::vector<ir::Graph::Edge> edges_;
};

}  // namespace rootwalk::passes
