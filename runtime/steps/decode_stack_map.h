// Step: from the bytes of a .llvm_stackmaps section to its tables.
//
// The format has no offsets and no index, only counts, so it is read from front to back. The bytes
// may come from any file: no count is believed until the bytes it promises have been seen.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "runtime/format/stack_map.h"

namespace rootwalk::steps {

// A RecordTail is all that follows a record's locations.
enum class StackMapPart : std::uint8_t { Header, Function, Constant, Record, Location, RecordTail };

// What a few bytes of the section mean. In order, the fields cover the section exactly.
struct StackMapField {
  std::size_t offset = 0;
  std::size_t size = 0;
  std::string_view name;   // "stack size", "kind", "reserved", "padding", ...
  std::int64_t value = 0;  // Only a location's offset is signed.
  std::uint32_t table = 0;
  StackMapPart part = StackMapPart::Header;
  std::uint32_t index = 0;  // Into the table's functions, constants, records or locations.
};

// Decodes every table in the section, which may have none. The layout is in encode_stack_map.h,
// but a record may also have live-outs, of 4 bytes each after their count, which are skipped.
//
// Reads nothing outside the section, and throws std::runtime_error if in any table
//
// - the bytes end too soon, be it only in the last padding;
// - the version isn't 3;
// - the functions' record counts don't add up to the number of records;
// - a location's kind is no LocationKind; or
// - a ConstantIndex is not the index of one of that table's constants.
//
// Appends to `fields` unless that is null. They only explain the bytes to a reader, and an answer
// to the exercise may leave them all out.
std::vector<stack_map::Table> decode_stack_map(std::span<const std::uint8_t> section,
                                               std::vector<StackMapField>* fields);

using DecodeStackMap = decltype(&decode_stack_map);

}  // namespace rootwalk::steps
