#include "viz/accounts/encoded_bytes.h"

#include "runtime/steps/decode_stack_map.h"

namespace rootwalk::viz {

std::span<const std::uint8_t> bytes_of(const ShownFunction& shown,
                                       const emit::EncodedInstruction& instruction) {
  const emit::Account& emission = shown.compiled.emission;
  return std::span(shown.compilation.image.sections[emission.section].bytes)
      .subspan(emission.offset + instruction.offset, instruction.length);
}

StackMapBytes::StackMapBytes(const pipeline::Compilation& compilation)
    : section_(compilation.image.sections[emit::sections::stack_maps].bytes) {
  std::vector<steps::StackMapField> fields;
  // A module has one table, or none if it has no record.
  for (const stack_map::Table& table : steps::decode_stack_map(section_, &fields)) {
    for (const stack_map::Record& record : table.records) {
      first_locations_.push_back(record.first_location);
    }
  }
  for (const steps::StackMapField& field : fields) {
    if (field.part != steps::StackMapPart::Location) continue;
    const bool starts_location = field.index == locations_.size();
    if (starts_location) locations_.push_back({static_cast<std::uint32_t>(field.offset), 0});
    locations_.back().count += field.size;
  }
}

std::span<const std::uint8_t> StackMapBytes::of(const emit::RecordAccount& record,
                                                const emit::LocationAccount& location) const {
  const Range range =
      locations_[first_locations_[record.index] + (&location - record.locations.data())];
  return section_.subspan(range.first, range.count);
}

}  // namespace rootwalk::viz
