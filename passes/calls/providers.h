// The answer to a mod/ref query, and who gave it.
//
// No one rule tells whether an instruction may touch some memory, so a query goes down a chain of
// *providers*. Each knows one kind of fact and may strike out reading, writing or both. The
// provider that strikes out the last of what was asked about has *settled* the query.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "ir/attribute.h"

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

}  // namespace rootwalk::passes
