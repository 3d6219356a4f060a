#include "viz/views/record_text.h"

#include <fmt/core.h>

#include "ir/prose.h"
#include "viz/accounts/machine_names.h"
#include "viz/accounts/records.h"

namespace rootwalk::viz {
namespace {

// `derived [rsp+8] (%cursor)`
std::string describe(const ShownFunction& shown, const emit::LocationAccount& account) {
  constexpr std::size_t usual_size = 8;
  std::string text = fmt::format("{} {}", name_of(account.role), name(account));
  if (account.location.size != usual_size) append(text, counted(account.location.size, "byte"));
  if (account.origin.is_local()) text += fmt::format(" ({})", shown.original_name(account.origin));
  return text;
}

}  // namespace

std::string heading_of(const emit::RecordAccount& record) {
  return fmt::format("returns to +0x{:x}, id 0x{:X}", record.return_offset, record.id);
}

std::string constants_of(const emit::RecordAccount& record) {
  return fmt::format("convention {}, flags {}, {} deopt", record.locations[0].constant,
                     record.locations[1].constant, record.locations[2].constant);
}

void list_record(const ShownFunction& shown, const emit::RecordAccount& record,
                 std::string_view indent, Listing& listing) {
  listing.add(fmt::format("{}record {}: {}, {}", indent, record.index, heading_of(record),
                          constants_of(record)),
              {record.origin});
  for (const auto& [location, base] : entries_of(record)) {
    const std::string text = describe(shown, *location);
    if (base) {
      listing.add(fmt::format("{}  {}, {}", indent, describe(shown, *base), text),
                  {location->origin, base->origin});
    } else {
      listing.add(fmt::format("{}  {}", indent, text), {location->origin});
    }
  }
}

}  // namespace rootwalk::viz
