#include "runtime/format/statepoint.h"

#include <algorithm>
#include <array>

#include "runtime/format/dwarf.h"

namespace rootwalk::stack_map {
namespace {

// Nothing marks where the pairs end, so take the Direct locations at the end for the cells. If that
// leaves half a pair, the first of them is its derived pointer.
std::size_t count_paired(std::span<const Location> roots) {
  std::size_t count = roots.size();
  while (count > 0 && roots[count - 1].kind == LocationKind::Direct) --count;
  return count + count % 2;
}

}  // namespace

Role Statepoint::role(std::size_t index) const {
  constexpr std::array<Role, leading_constants> leading = {Role::Convention, Role::Flags,
                                                           Role::DeoptCount};
  if (index < leading_constants) return leading[index];
  index -= leading_constants;
  if (index < deopt.size()) return Role::Deopt;
  index -= deopt.size();
  if (index < pairs.size()) return index % 2 == 0 ? Role::Base : Role::Derived;
  return Role::Cell;
}

std::span<const Location> locations_of(const Table& table, const Record& record) {
  return std::span(table.locations).subspan(record.first_location, record.location_count);
}

std::vector<std::span<const Record>> records_by_function(const Table& table) {
  std::vector<std::span<const Record>> groups;
  std::span<const Record> rest = table.records;
  for (const Function& function : table.functions) {
    groups.push_back(rest.first(function.record_count));
    rest = rest.subspan(function.record_count);
  }
  return groups;
}

std::optional<Statepoint> as_statepoint(const Table& table, const Record& record) {
  const std::span<const Location> all = locations_of(table, record);
  const auto is_count = [](const Location& location) {
    return location.kind == LocationKind::Constant && location.offset >= 0;
  };
  if (all.size() < leading_constants ||
      !std::all_of(all.begin(), all.begin() + leading_constants, is_count)) {
    return std::nullopt;
  }

  constexpr std::uint64_t last_convention = 1023;
  constexpr std::uint64_t all_flags = gc_transition_flag | deopt_live_in_flag;
  if (all[0].offset > last_convention || (all[1].offset & ~all_flags) != 0) return std::nullopt;

  const std::size_t deopt_count = all[2].offset;
  if (deopt_count > all.size() - leading_constants) return std::nullopt;
  const std::span<const Location> roots = all.subspan(leading_constants + deopt_count);
  const std::size_t paired = count_paired(roots);
  if (paired > roots.size()) return std::nullopt;
  return Statepoint{.convention = static_cast<std::uint64_t>(all[0].offset),
                    .flags = static_cast<std::uint64_t>(all[1].offset),
                    .deopt = all.subspan(leading_constants, deopt_count),
                    .pairs = roots.first(paired),
                    .cells = roots.subspan(paired)};
}

std::optional<Statepoint> as_statepoint(const Table& table, std::span<const Record> records,
                                        std::size_t index) {
  if (index > 0 && records[index - 1].return_offset == records[index].return_offset) {
    return std::nullopt;
  }
  return as_statepoint(table, records[index]);
}

std::optional<std::int64_t> constant_of(const Table& table, const Location& location) {
  if (location.kind == LocationKind::Constant) return location.offset;
  if (location.kind == LocationKind::ConstantIndex) return table.constants[location.offset];
  return std::nullopt;
}

std::string_view name_of(Role role) {
  switch (role) {
    case Role::Convention: return "convention";
    case Role::Flags: return "flags";
    case Role::DeoptCount: return "deopt count";
    case Role::Deopt: return "deopt";
    case Role::Base: return "base";
    case Role::Derived: return "derived";
    case Role::Cell: return "cell";
  }
  return "";
}

std::string_view name_of(LocationKind kind) {
  switch (kind) {
    case LocationKind::Register: return "Register";
    case LocationKind::Direct: return "Direct";
    case LocationKind::Indirect: return "Indirect";
    case LocationKind::Constant: return "Constant";
    case LocationKind::ConstantIndex: return "ConstantIndex";
  }
  return "";
}

std::string to_string(const Table& table, const Location& location) {
  if (const auto constant = constant_of(table, location)) return std::to_string(*constant);
  std::string text = dwarf::register_name(location.dwarf_register);
  if (location.kind == LocationKind::Register) return text;
  if (location.offset >= 0) text += '+';
  text += std::to_string(location.offset);
  return location.kind == LocationKind::Direct ? text : '[' + text + ']';
}

}  // namespace rootwalk::stack_map
