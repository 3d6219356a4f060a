// The target triple and the data layout, which say what machine a module was made for.
//
// rootwalk lays every type out as x86-64 does. A front end that assumed otherwise has worked its
// own sizes and offsets into the code, so a module is refused if its data layout disagrees about a
// type that it has. What the layout doesn't mention is taken to be as on x86-64.
#pragma once

#include <string_view>

#include "ir/module.h"

namespace rootwalk::ir {

// For the end of the file. `position` is that of the layout.
void check_data_layout(const Module& module, Position position);

// Whether the triple names x86-64, or no processor at all.
bool is_for_x86_64(std::string_view triple);

// Whether the module was also made for Linux's C library, or for none in particular.
bool is_for_x86_64_linux(std::string_view triple);

bool is_for_windows(std::string_view triple);

}  // namespace rootwalk::ir
