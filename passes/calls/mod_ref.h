// May this instruction modify, or refer to, that memory?
//
// No one rule answers this, so a query goes down a chain of *providers*. Each knows one kind of
// fact and may strike out reading, writing or both. The provider that strikes out the last of what
// was asked about has *settled* the query.
#pragma once

#include <cstdint>

#include "ir/loops.h"
#include "passes/calls/alias_metadata.h"
#include "passes/calls/footprint.h"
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

  // Instructions are numbered in the order of Loops::order().
  std::uint32_t number(ir::ValueId instruction) const { return numbers_[instruction]; }

 private:
  void find_escapes(const ir::Loops& loops);
  bool is_fresh(Anchor object) const;
  bool is_private(Anchor object, ir::ValueId at) const;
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
  Table<ir::ValueId, std::uint32_t> numbers_;
  Table<ir::ValueId, std::uint32_t> escapes_;  // The number from which others may know an object.
  Footprint footprint_;
};

}  // namespace rootwalk::passes
