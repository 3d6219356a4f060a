// A stack map record as text, which the `stackmap` and `asm` stages both show.
#pragma once

#include <string>
#include <string_view>

#include "viz/accounts/shown_function.h"
#include "viz/render/listing.h"

namespace rootwalk::viz {

std::string heading_of(const emit::RecordAccount& record);    // `returns to +0x1c, id 0xABCDEF00`
std::string constants_of(const emit::RecordAccount& record);  // `convention 0, flags 0, 0 deopt`

void list_record(const ShownFunction& shown, const emit::RecordAccount& record,
                 std::string_view indent, Listing& listing);

}  // namespace rootwalk::viz
