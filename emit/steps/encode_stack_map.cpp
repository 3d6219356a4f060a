#include "emit/steps/encode_stack_map.h"

#include <span>

#include "emit/bytes.h"

namespace rootwalk::steps {
namespace {

using emit::ByteWriter;

void encode_location(ByteWriter& out, const stack_map::Location& location) {
  out.u8(static_cast<std::uint8_t>(location.kind));
  out.u8(0);
  out.u16(location.size);
  out.u16(location.dwarf_register);
  out.u16(0);
  out.u32(location.offset);
}

void encode_record(ByteWriter& out, const stack_map::Record& record,
                   std::span<const stack_map::Location> locations) {
  out.u64(record.id);
  out.u32(record.return_offset);
  out.u16(0);
  out.u16(locations.size());
  for (const stack_map::Location& location : locations) encode_location(out, location);
  out.align(8);
  out.u16(0);
  out.u16(0);  // Live-outs: a statepoint has none.
  out.align(8);
}

}  // namespace

std::vector<std::uint8_t> encode_stack_map(const stack_map::Table& table) {
  std::vector<std::uint8_t> bytes;
  ByteWriter out(bytes);
  out.u8(stack_map::version);
  out.u8(0);
  out.u16(0);
  out.u32(table.functions.size());
  out.u32(table.constants.size());
  out.u32(table.records.size());
  for (const stack_map::Function& function : table.functions) {
    out.u64(function.address);
    out.u64(function.stack_size);
    out.u64(function.record_count);
  }
  for (const std::uint64_t constant : table.constants) out.u64(constant);
  const std::span locations(table.locations);
  for (const stack_map::Record& record : table.records) {
    encode_record(out, record, locations.subspan(record.first_location, record.location_count));
  }
  return bytes;
}

}  // namespace rootwalk::steps
