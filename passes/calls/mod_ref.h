// May this instruction modify, or refer to, that memory?
//
// The instruction's footprint says which memory it may touch at all. The providers (providers.h)
// then try in turn to show that none of that is the memory in question.
#pragma once

#include "ir/loops.h"
#include "passes/calls/alias_metadata.h"
#include "passes/calls/footprint.h"
#include "passes/calls/fresh_objects.h"
#include "passes/calls/providers.h"

namespace rootwalk::passes {

// Answers for one function. Its instructions must be reachable to be asked about.
class ModRef {
 public:
  ModRef(const ir::Module& module, const Summaries& summaries, const AliasMetadata& metadata,
         const ir::Function& function, const ir::Loops& loops);

  // What `instruction` may do to `location`, whose address must be computed before it.
  ModRefAnswer query(ir::ValueId instruction, const MemoryLocation& location,
                     ir::Access asked = ir::Access::ReadWrite);
  // What `instruction` may do that `other` could notice: write what that touches, or read what that
  // writes. Both are usually calls.
  ModRefAnswer query(ir::ValueId instruction, ir::ValueId other);

  // For two instructions of one block: whether `a` comes first.
  bool precedes(ir::ValueId a, ir::ValueId b) const { return fresh_.precedes(a, b); }

 private:
  bool is_identified(Anchor object) const;
  bool is_invisible(ir::ValueId instruction, const MemoryLocation& location) const;
  bool is_immutable(const MemoryLocation& location) const;
  Provider separate(const MemoryLocation& a, const MemoryLocation& b, ir::ValueId at) const;
  ModRefAnswer query_addresses(ir::ValueId instruction, const MemoryLocation& location,
                               ir::Access asked) const;

  const ir::Module& module_;
  const Summaries& summaries_;
  const AliasMetadata& metadata_;
  const ir::Function& function_;
  const FreshObjects fresh_;
  Footprint footprint_;  // Of the instruction being asked about.
};

}  // namespace rootwalk::passes
