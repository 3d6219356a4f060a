// LLVM's stack map format, version 3, as plain data.
//
// A stack map tells the collector where a stopped frame keeps its references. It has a *record* for
// each safepoint, found by the call's return address, and a record is a list of *locations*. This
// is the one contract between the compiler, which encodes it, and the runtime, which decodes it.
//
// If @main keeps a reference at rsp + 8 during a call that returns to @main + 30, then it has a
// record with the return offset 30, among whose locations is {Indirect, 8 bytes, rsp, 8}.
#pragma once

#include <cstdint>
#include <vector>

namespace rootwalk::stack_map {

inline constexpr std::uint8_t version = 3;
inline constexpr std::uint64_t unknown_stack_size = UINT64_MAX;
inline constexpr std::uint64_t undefined_value = 0xFEFEFEFE;

enum class LocationKind : std::uint8_t {
  Register = 1,       // The value is in the register.
  Direct = 2,         // The value is register + offset.
  Indirect = 3,       // The value is stored at register + offset.
  Constant = 4,       // The value is the offset.
  ConstantIndex = 5,  // The value is in the table's constants, at index offset.
};

struct Location {
  LocationKind kind = LocationKind::Constant;
  std::uint16_t size = 8;
  std::uint16_t dwarf_register = 0;
  std::int32_t offset = 0;

  bool operator==(const Location&) const = default;
};

// A statepoint's locations are, in order: three constants (calling convention, flags, number of
// deopt values), the deopt values, pairs of base and derived pointer, and a Direct location for
// each stack cell.
struct Record {
  std::uint64_t id = 0;
  std::uint32_t return_offset = 0;  // From the start of the function.
  std::uint32_t first_location = 0;
  std::uint32_t location_count = 0;

  bool operator==(const Record&) const = default;
};

// Each function's records follow those of the function before it.
struct Function {
  std::uint64_t address = 0;
  std::uint64_t stack_size = 0;  // Without the return address.
  std::uint64_t record_count = 0;

  bool operator==(const Function&) const = default;
};

// One object file's stack map. A linked program's section holds several, end to end.
struct Table {
  std::vector<Function> functions;
  std::vector<std::uint64_t> constants;
  std::vector<Record> records;
  std::vector<Location> locations;  // Of all the records, in order.

  bool operator==(const Table&) const = default;
};

}  // namespace rootwalk::stack_map
