// Text in which each piece has a look. A picture shows the looks, and a listing drops them.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "viz/text/palette.h"

namespace rootwalk::viz {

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
