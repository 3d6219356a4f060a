// The least and the most that an integer can be, as far as a short look shows.
//
// A loop's limit is often a narrower number that was extended, or one that has been masked, or
// tested just before the loop. Those are all that is looked for.
#pragma once

#include <cstdint>

#include "ir/dominators.h"
#include "ir/graph.h"
#include "ir/module.h"
#include "passes/polls/progression.h"

namespace rootwalk::passes {

class ValueRanges {
 public:
  ValueRanges(const ir::Module& module, const ir::Function& function, const ir::Graph& graph,
              const ir::Dominators& dominators)
      : module_(module), function_(function), graph_(graph), dominators_(dominators) {}

  // The width of an integer of up to 64 bits, and 0 for any other value, which has no range.
  std::uint32_t bits_of(ir::ValueId value) const;

  // What a value can be on entering `block`.
  Interval range(ir::ValueId value, Signedness signedness, ir::Node block,
                 int depth = search_depth) const;

 private:
  static constexpr int search_depth = 6;  // Through operands, and up the dominators.

  Interval narrow_by_guards(Interval result, ir::ValueId value, Signedness signedness,
                            ir::Node block) const;
  bool is_only_entry(ir::Node from, ir::Node to) const;

  const ir::Module& module_;
  const ir::Function& function_;
  const ir::Graph& graph_;
  const ir::Dominators& dominators_;
};

}  // namespace rootwalk::passes
