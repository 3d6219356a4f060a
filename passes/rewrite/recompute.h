// Recomputing derived pointers instead of relocating them.
//
// A pointer that is always `base + constant` need not be a root. Its base is one anyway, and the
// addition can be done again right before each use, where it usually folds into an addressing mode
// and costs nothing.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "ir/edit.h"
#include "passes/rewrite/base_values.h"
#include "passes/rewrite/reference_flow.h"
#include "passes/steps/liveness.h"

namespace rootwalk::passes {

class Recomputer {
 public:
  Recomputer(ir::Module& module, const ReferenceFlow& flow, const BaseValues& bases)
      : module_(module), flow_(flow), bases_(bases) {}

  // Afterwards the recomputed references cross no safepoint, and the flow is out of date.
  void run(ir::Function& function, std::span<const steps::LiveFact> roots, RewriteAccount* account);

  bool is_recomputed(std::uint32_t reference) const {
    const Pointer& pointer = pointers_[reference];
    return pointer.offset && pointer.crosses_safepoint && !pointer.is_deopt_value;
  }

 private:
  struct Pointer {
    std::optional<std::int32_t> offset;  // From its base, for a derived pointer, if it is constant.
    bool crosses_safepoint = false;
    bool is_deopt_value = false;  // Then the runtime must find it up to date in the frame.
    bool is_unused = false;       // Its uses have all gone to copies, or are unused themselves.
    Range copies;                 // In `copies_`.
  };

  std::optional<std::int32_t> find_offset(std::uint32_t reference) const;
  void serve_uses(std::uint32_t reference);
  ir::ValueId create_copy(std::uint32_t reference, std::uint32_t use);
  bool is_unused(ir::ValueId user) const;
  void explain(RewriteAccount& account) const;

  ir::Module& module_;
  const ReferenceFlow& flow_;
  const BaseValues& bases_;
  ir::Function* function_ = nullptr;
  std::vector<Pointer> pointers_;  // By reference.
  std::vector<ir::Insertion> copies_;
  std::vector<ir::ValueId> unused_;
};

}  // namespace rootwalk::passes
