// Telling the runtime of --tag-bits and --numbers, by a note in the object file.
#pragma once

#include "emit/image.h"
#include "runtime/format/values.h"

namespace rootwalk::emit {

// Adds nothing for the default format, so an object that was made without those options can be
// linked into any program. The image may be empty.
void add_value_format(const runtime::ValueFormat& format, Image& image);

}  // namespace rootwalk::emit
