// Stack map records, as every listing, picture, story and JSON document shows them.
//
// The format stores a record as a flat list of locations. A reader wants them as the collector
// takes them, in *entries*: a deopt value, a pair of base and derived pointer, or a stack cell.
//
//     0, 0, 1,      the calling convention, the flags, and the number of deopt values
//     7,            deopt 0
//     [rsp+0],      pair 0: its base
//     [rsp+8]               and its derived pointer
//
// `lay_out` is the one function that does this grouping. It takes emit's account of a record. A
// record that was read from an ELF file is first put into that same form.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/elf_file.h"
#include "viz/render.h"

namespace rootwalk::viz {

struct RecordEntry {
  enum class Kind : std::uint8_t { Deopt, Pair, Cell };
  Kind kind = Kind::Deopt;
  std::uint32_t number = 0;                         // Among the record's entries of its kind.
  const emit::LocationAccount* location = nullptr;  // For a pair, the derived pointer's.
  const emit::LocationAccount* base = nullptr;      // Only for a pair.

  // A reference that is its own base has a pair that names one location twice.
  bool is_own_base() const { return base && base->location == location->location; }
  // So has a pair of two values that are given one place, perhaps by mistake. This tells them
  // apart.
  bool is_one_value() const { return is_own_base() && base->origin == location->origin; }
};

struct RecordLayout {
  std::uint64_t convention = 0;
  std::uint64_t flags = 0;
  std::uint64_t deopt_count = 0;
  std::vector<RecordEntry> entries;  // They point into the record.
};

RecordLayout lay_out(const emit::RecordAccount& record);

// ---- The records of the function being shown ----

std::string heading_of(const emit::RecordAccount& record);  // `returns to +0x1c, id 0xABCDEF00`
// `convention 0, flags 0, 0 deopt`, or `a patchpoint's, with 2 values`.
std::string constants_of(const emit::RecordAccount& record);

// One of llvm.experimental.stackmap or patchpoint is only a list of values, and no safepoint's.
inline bool is_plain(const emit::RecordAccount& record) {
  return record.kind != machine::RecordKind::Statepoint;
}
// `base`, `deopt`; and in a plain record, `value`.
std::string_view role_in(const emit::RecordAccount& record, const emit::LocationAccount& location);

// Those two on one line, and then a line for each entry.
void list_record(const ShownFunction& shown, const emit::RecordAccount& record,
                 std::string_view indent, Listing& listing);

// Where the stack map has the derived pointer; null if it has no such pair.
const emit::LocationAccount* location_of(const ShownFunction& shown,
                                         const isel::RelocationAccount& relocation);

// Finds a location's twelve bytes in the image, so that what is shown is what was really emitted.
// The format has no index, so this decodes the module's whole stack map. Make it only once.
class StackMapBytes {
 public:
  explicit StackMapBytes(const Compilation& compilation);

  // The location is one of the record's.
  std::span<const std::uint8_t> of(const emit::RecordAccount& record,
                                   const emit::LocationAccount& location) const;

 private:
  std::span<const std::uint8_t> section_;
  std::vector<std::uint32_t> first_locations_;  // Of each record, among all the locations.
  std::vector<Range> locations_;                // Within the section.
};

// ---- The records of an ELF file, whoever compiled it ----

struct DecodedRecord {
  emit::RecordAccount account;  // It names no IR values.
  // A record that is no statepoint's, such as one of llvm.experimental.stackmap, is only a list of
  // values. They are laid out as if they were deopt values.
  bool is_statepoint = false;
  std::span<const stack_map::LiveOut> live_outs;
};

struct DecodedFunction {
  std::string_view name;  // Empty if the file is stripped.
  stack_map::Function header;
  std::vector<DecodedRecord> records;
};

std::vector<DecodedFunction> functions_of(const stack_map::ElfFile& file, std::size_t table);

// What `rootwalk stackmap` prints: each record's entries; the same as a document of docs/json.md,
// which json.cpp writes; or every byte beside its meaning.
std::string stack_maps_as_text(const stack_map::ElfFile& file);
std::string stack_maps_as_json(const stack_map::ElfFile& file);
std::string stack_maps_as_hex(const stack_map::ElfFile& file);

}  // namespace rootwalk::viz
