// Diagnostics as the tool prints them.
#pragma once

#include <string>

#include "ir/diagnostic.h"

namespace rootwalk::driver {

// A message with a position quotes the source, and one without is signed "rootwalk". The source may
// be null if no message has a position.
std::string render_messages(const Source* source, const Diagnostics& diagnostics);

}  // namespace rootwalk::driver
