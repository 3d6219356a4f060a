// Text that is safe to show, and text in colours.
//
// A name in LLVM IR may hold any bytes and be of any length. But Graphviz rejects bad UTF-8,
// control characters and long strings, and a terminal obeys escape sequences. So all text from the
// input passes through `printable` or `shortened` on its way into a picture or a listing.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "viz/palette.h"

namespace rootwalk::viz {

// Valid UTF-8 without control characters: any other byte is spelled `\1B`, as LLVM spells it.
std::string printable(std::string_view text);

// In characters. The text must be printable.
std::size_t width_of(std::string_view text);

// Printable, and at most `width` characters long; it ends in an ellipsis if it was cut.
std::string shortened(std::string_view text, std::size_t width);

std::string hex(std::span<const std::uint8_t> bytes);  // `48 89 c7`

// The text, then the comment if there is one, in a column of its own.
std::string commented(std::string_view text, std::string_view comment, std::size_t column = 56);

// Text in which each piece has a look. A picture shows the looks, and a listing drops them.
struct Piece {
  std::string text;
  Look look = Look::Plain;
};
using Text = std::vector<Piece>;

void add_piece(Text& text, std::string_view more, Look look);  // Joins pieces of one look.
std::string plain(const Text& text);

// The name in its look, after the look's mark: `● %obj`.
Piece marked(const std::string& name, Look look);

// Gives each of the names in a line of code its look.
using LooksByName = std::map<std::string, Look, std::less<>>;
Text highlight(std::string_view code, const LooksByName& looks);

}  // namespace rootwalk::viz
