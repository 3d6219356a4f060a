// A stack map record as text, which the `stackmap` and `asm` stages both show.
#pragma once

#include <string_view>

#include "viz/listing.h"
#include "viz/subject.h"

namespace rootwalk::viz {

void list_record(const Subject& subject, const emit::RecordAccount& record, std::string_view indent,
                 Listing& listing);

}  // namespace rootwalk::viz
