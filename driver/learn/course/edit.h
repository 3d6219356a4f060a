// Edits: how the course stores a planted bug or a solution as a change to another file.
//
//     - a run of lines, whose text must occur once in the file
//     + the lines that replace them, if any
//
// An edit may list several changes. Lines that start with neither sign are ignored.
#pragma once

#include <string>
#include <string_view>

namespace rootwalk::driver::learn {

// Throws if a change doesn't fit the text.
std::string apply_edit(std::string text, std::string_view edit);

}  // namespace rootwalk::driver::learn
