// Writing the statepoints, which is the rewrite's last part.
//
// Each call becomes a statepoint that lists its roots. The result and the relocates follow it, or
// for an invoke start the blocks that it leads to:
//
//     %token = invoke statepoint @f() ["gc-live"(%a, %b)] to %normal unwind %pad
//
//     normal:                                  pad:
//       %result = gc.result %token               %thrown = landingpad
//       %a.relocated = gc.relocate %token        %b.relocated = gc.relocate %thrown
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "ir/module.h"
#include "passes/prepare/stack_cells.h"
#include "passes/rewrite/account.h"
#include "passes/rewrite/reference_flow.h"
#include "passes/rewrite/versions.h"

namespace rootwalk::passes {

// The base of each root that is a derived pointer; absent for any other value.
using RootBases = Table<ir::ValueId, ir::ValueId>;

class StatepointWriter {
 public:
  StatepointWriter(ir::Module& module, const ReferenceFlow& flow, const Versions& versions,
                   const RootBases& bases)
      : module_(module), flow_(flow), versions_(versions), bases_(bases) {}

  // The versions must have been created.
  void run(ir::Function& function, std::span<const StackCell> cells, RewriteAccount* account);

 private:
  void group_relocates();
  void group_base_uses();
  void list_roots(std::uint32_t call);
  std::uint32_t list_as_live(ir::ValueId value);
  ir::ValueId wrap(ir::ValueId call);
  void rebuild_block(std::uint32_t number);
  void append_outcome(ir::BlockId block, std::uint32_t safepoint, ir::ValueId token);
  void explain(RewriteAccount& account) const;

  ir::Module& module_;
  const ReferenceFlow& flow_;
  const Versions& versions_;
  const RootBases& bases_;
  ir::Function* function_ = nullptr;

  Groups<std::uint32_t> relocates_at_;    // By safepoint.
  Groups<std::uint32_t> relocates_of_;    // By call.
  Groups<std::uint32_t> base_uses_of_;    // By call.
  std::vector<ir::ValueId> statepoints_;  // By call.

  // For the call being wrapped.
  std::vector<ir::ValueId> base_versions_;  // By reference: the current one, if it is a base.
  std::vector<ir::ValueId> live_;           // The "gc-live" list.
  Table<ir::ValueId, std::uint32_t> live_indices_;  // Where each value was last put in such a list.

  // Needed only on the way.
  std::vector<Groups<std::uint32_t>::Entry> entries_;
  std::vector<ir::ValueId> operands_;
  std::vector<ir::ValueId> old_instructions_;
};

}  // namespace rootwalk::passes
