// Spells a grid as one of Graphviz's HTML-like labels.
//
// Graphviz neither wraps text nor cuts it, so that is done here.
#pragma once

#include <bitset>
#include <string>
#include <string_view>

#include "viz/accounts/shown_function.h"
#include "viz/render/grid.h"

namespace rootwalk::viz {

using Looks = std::bitset<palette.size()>;

// Adds the looks that the grid shows to `used`.
std::string label_of(const ShownFunction& shown, const Grid& grid, Looks& used);

// The attributes, each after a space, that tie a cell or an edge to the value's source.
std::string link_of(const ShownFunction& shown, ir::ValueId value);

// Printable, and with no character that means anything in a label.
std::string escaped(std::string_view text);

}  // namespace rootwalk::viz
