// Finds the bytes of an instruction or of a stack map location in the image, so that what is shown
// is what was really emitted.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "viz/accounts/shown_function.h"

namespace rootwalk::viz {

std::span<const std::uint8_t> bytes_of(const ShownFunction& shown,
                                       const emit::EncodedInstruction& instruction);

// The format has no index, so this decodes the module's whole stack map. Make it once.
class StackMapBytes {
 public:
  explicit StackMapBytes(const pipeline::Compilation& compilation);

  // The location is one of the record's.
  std::span<const std::uint8_t> of(const emit::RecordAccount& record,
                                   const emit::LocationAccount& location) const;

 private:
  std::span<const std::uint8_t> section_;
  std::vector<std::uint32_t> first_locations_;  // Of each record, among all the locations.
  std::vector<Range> locations_;                // Within the section.
};

}  // namespace rootwalk::viz
