// May this instruction modify, or refer to, that memory?
//
// No one rule answers this, so a query goes down a chain of *providers*. Each knows one kind of
// fact and may strike out reading, writing or both. The provider that strikes out the last of what
// was asked about has *settled* the query.
#pragma once

#include <cstdint>
#include <string_view>

#include "ir/loops.h"
#include "passes/calls/alias_metadata.h"
#include "passes/calls/location.h"

namespace rootwalk::passes {

enum class Provider : std::uint8_t {
  KnownCall,
  Attributes,
  Immutable,
  Types,
  Scopes,
  DistinctObjects,
  DisjointOffsets,
  ArgumentExtents,
  FreshObject,
  Nobody,  // The query was not settled.
};

inline constexpr std::size_t provider_count = static_cast<std::size_t>(Provider::Nobody) + 1;

std::string_view name_of(Provider provider);   // "distinct objects"
std::string_view describe(Provider provider);  // Why the two can't meet, as a clause.

struct ModRefAnswer {
  ir::Access access = ir::Access::None;  // What remains possible, of what was asked about.
  Provider provider = Provider::Nobody;
};

// Answers for one function. Its instructions must be reachable to be asked about.
class ModRef {
 public:
  ModRef(const ir::Module& module, const Signatures& signatures, const AliasMetadata& metadata,
         const ir::Function& function, const ir::Loops& loops);

  // What `instruction` may do to `location`, whose address must be computed before it.
  ModRefAnswer query(ir::ValueId instruction, const Location& location,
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
  bool is_invisible(ir::ValueId instruction, const Location& location) const;
  bool is_immutable(const Location& location) const;
  Provider separate(const Location& a, const Location& b, ir::ValueId at) const;
  ModRefAnswer query_addresses(ir::ValueId instruction, const Location& location,
                               ir::Access asked) const;

  const ir::Module& module_;
  const Signatures& signatures_;
  const AliasMetadata& metadata_;
  const ir::Function& function_;
  Table<ir::ValueId, std::uint32_t> numbers_;
  Table<ir::ValueId, std::uint32_t> escapes_;  // The number from which others may know an object.
  Footprint footprint_;
};

}  // namespace rootwalk::passes
