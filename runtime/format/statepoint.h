// A record's locations, sorted by what they mean.
//
// The format stores a flat list of locations, and what each means is a convention of statepoints.
// Here is the record of a call that has one deopt value, and across which a pointer into an object
// is live:
//
//     0            0       1             42      [rsp+8]   [rsp+16]
//     convention   flags   deopt count   deopt   base      derived
//
// A *deopt value* is state that the runtime may read; the collector ignores it. After the pairs of
// base and derived pointer may come *stack cells*: the addresses of `alloca`s that hold references.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/format/stack_map.h"

namespace rootwalk::stack_map {

// A record starts with the calling convention, the flags, and the number of deopt values.
inline constexpr std::uint32_t leading_constants = 3;

inline constexpr std::uint64_t gc_transition_flag = 1;
inline constexpr std::uint64_t deopt_live_in_flag = 2;

enum class Role : std::uint8_t { Convention, Flags, DeoptCount, Deopt, Base, Derived, Cell };

struct Statepoint {
  std::uint64_t convention = 0;
  std::uint64_t flags = 0;
  std::span<const Location> deopt;
  std::span<const Location> pairs;  // A base, its derived pointer, the next base, ...
  std::span<const Location> cells;

  // The role of the record's location with this index.
  Role role(std::size_t index) const;
};

std::span<const Location> locations_of(const Table& table, const Record& record);
std::vector<std::span<const Record>> records_by_function(const Table& table);

// Nothing if the record isn't shaped like a statepoint's. The format doesn't say which records are
// those of llvm.experimental.stackmap and patchpoint, but few of them have this shape.
std::optional<Statepoint> as_statepoint(const Table& table, const Record& record);

// The same for one of a function's records, which tells more. A stackmap just after a statepoint
// has the same offset. No two calls return to one place, so the second record there is no call's.
std::optional<Statepoint> as_statepoint(const Table& table, std::span<const Record> records,
                                        std::size_t index);

// The value of a Constant or ConstantIndex location; nothing for the other kinds.
std::optional<std::int64_t> constant_of(const Table& table, const Location& location);

std::string_view name_of(Role role);          // "base", "deopt count", ...
std::string_view name_of(LocationKind kind);  // "Indirect", ...

// "rbx", "rsp+8" (Direct), "[rsp+8]" (Indirect) or "42".
std::string to_string(const Table& table, const Location& location);

}  // namespace rootwalk::stack_map
