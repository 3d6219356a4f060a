// Makes Graphviz's SVG small for embedding, and turns its links into what the page's script
// follows.
#pragma once

#include <string>
#include <string_view>

namespace rootwalk::viz {

// What stood for source value 12 in a link to `#v12` comes out in a `<g data-v='12'>`.
std::string compact_svg(std::string_view svg);

}  // namespace rootwalk::viz
