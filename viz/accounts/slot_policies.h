// Selection's account has a plan for each slot policy, and not only for the one in use, so that
// they can be compared.
#pragma once

#include <cstddef>
#include <string_view>

#include "viz/accounts/shown_function.h"

namespace rootwalk::viz {

inline constexpr isel::SlotPolicy slot_policies[] = {
    isel::SlotPolicy::Fresh, isel::SlotPolicy::Llvm, isel::SlotPolicy::Home};

inline const isel::SlotsAccount& plan_of(const ShownFunction& shown, isel::SlotPolicy policy) {
  return shown.compiled.selection.slots[static_cast<std::size_t>(policy)];
}

inline constexpr std::string_view store_made_mark = "▼";
inline constexpr std::string_view store_saved_mark = "=";

inline std::string_view store_mark(const isel::PlacedValue& value) {
  return isel::is_stored(value.reason) ? store_made_mark : store_saved_mark;
}

}  // namespace rootwalk::viz
