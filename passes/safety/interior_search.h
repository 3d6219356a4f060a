// Searching backward from a reference for the address arithmetic that may have made it.
//
// The base search would tell whether a reference may be derived, but only in a prepared function,
// and only for a vector as a whole. A warning must not blame a lane that nobody uses, so this
// search keeps track of which scalars inside a vector or aggregate it is following.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "ir/module.h"
#include "passes/basics/relocated_pairs.h"

namespace rootwalk::passes {

class InteriorSearch {
 public:
  // What to do on coming to a lane that only the run can tell.
  enum class UnknownLane : std::uint8_t { FollowAll, GiveUp };

  InteriorSearch(const ir::Module& module, const ir::Function& function, UnknownLane unknown_lane)
      : module_(module), function_(function), unknown_lane_(unknown_lane), pairs_(function) {}

  // The getelementptrs, and the relocates of derived pointers, that can reach `value`. Each is
  // found by only the first search that comes to it, so all the searches together take linear time.
  std::span<const ir::ValueId> search(ir::ValueId value);

 private:
  // A set of the scalars in a value, which are numbered in order, modulo the bits of this type.
  using Scalars = std::uint64_t;
  static constexpr std::uint64_t most_scalars = 64;
  static constexpr Scalars all_scalars = ~Scalars{0};

  void reach(ir::ValueId value, Scalars scalars);
  void step_back(ir::ValueId value, Scalars scalars);
  void step_through_arithmetic(ir::ValueId value, Scalars scalars);
  void step_through_extract(ir::ValueId extract, Scalars scalars);
  void step_through_insert(ir::ValueId insert, Scalars scalars);
  void step_through_shuffle(ir::ValueId shuffle, Scalars scalars);
  bool is_derived_relocate(ir::ValueId relocate);

  const ir::Type& type_of(ir::ValueId value) const;
  Scalars scalars_of(ir::ValueId value) const;
  std::optional<int> first_scalar(ir::ValueId whole, std::span<const ir::ValueId> indices) const;

  const ir::Module& module_;
  const ir::Function& function_;
  const UnknownLane unknown_lane_;
  RelocatedPairs pairs_;
  Table<ir::ValueId, Scalars> visited_;  // Empty until a search gets past its first value.
  std::vector<std::pair<ir::ValueId, Scalars>> pending_;
  std::vector<ir::ValueId> found_;
};

}  // namespace rootwalk::passes
