// Makes text from the input safe to show. All of it comes this way into a picture or a listing.
//
// A name in LLVM IR may hold any bytes and be of any length. Graphviz rejects bad UTF-8, control
// characters and long strings, and a terminal obeys escape sequences.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace rootwalk::viz {

// Valid UTF-8 without control characters: any other byte is spelled `\1B`, as LLVM spells it.
std::string printable(std::string_view text);

// In characters. The text must be printable.
std::size_t width_of(std::string_view text);

// Printable, and at most `width` characters long; it ends in an ellipsis if it was cut.
std::string shortened(std::string_view text, std::size_t width);

}  // namespace rootwalk::viz
