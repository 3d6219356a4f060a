// A stack map record, read as a collector reads it.
//
// A record is a flat list of locations: three constants, the deopt values, the pairs, and the stack
// cells. An *entry* is one thing that it tells the collector, so a pair is one entry.
#pragma once

#include <vector>

#include "viz/accounts/shown_function.h"

namespace rootwalk::viz {

struct RecordEntry {
  const emit::LocationAccount* location = nullptr;  // For a pair, the derived pointer's.
  const emit::LocationAccount* base = nullptr;      // Null if it is no pair.

  // A base's own pair names one place twice.
  bool is_own_base() const { return base && base->location == location->location; }
};

std::vector<RecordEntry> entries_of(const emit::RecordAccount& record);

std::vector<const emit::RecordAccount*> records_in_focus(const ShownFunction& shown);

// Where the stack map has the derived pointer; null if it has no such pair.
const emit::LocationAccount* location_of(const ShownFunction& shown,
                                         const isel::RelocationAccount& relocation);

}  // namespace rootwalk::viz
