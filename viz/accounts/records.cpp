#include "viz/accounts/records.h"

namespace rootwalk::viz {

using stack_map::Role;

std::vector<RecordEntry> entries_of(const emit::RecordAccount& record) {
  std::vector<RecordEntry> entries;
  const emit::LocationAccount* base = nullptr;
  for (const emit::LocationAccount& location : record.locations) {
    switch (location.role) {
      case Role::Convention:
      case Role::Flags:
      case Role::DeoptCount: break;
      case Role::Base: base = &location; break;
      case Role::Derived: entries.push_back({&location, base}); break;
      case Role::Deopt:
      case Role::Cell: entries.push_back({&location}); break;
    }
  }
  return entries;
}

std::vector<const emit::RecordAccount*> records_in_focus(const ShownFunction& shown) {
  std::vector<const emit::RecordAccount*> records;
  for (const emit::RecordAccount& record : shown.compiled.emission.records) {
    if (shown.in_focus(record.origin)) records.push_back(&record);
  }
  return records;
}

const emit::LocationAccount* location_of(const ShownFunction& shown,
                                         const isel::RelocationAccount& relocation) {
  const emit::RecordAccount* record = shown.record_of(relocation.statepoint);
  if (!record) return nullptr;
  for (const emit::LocationAccount& location : record->locations) {
    if (location.role == Role::Derived && location.origin == relocation.derived) return &location;
  }
  return nullptr;
}

}  // namespace rootwalk::viz
