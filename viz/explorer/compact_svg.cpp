#include "viz/explorer/compact_svg.h"

#include <algorithm>

namespace rootwalk::viz {
namespace {

struct Abbreviation {
  std::string_view from;
  std::string_view to;
};

// The page's styles supply what these drop. Text in the SVG has its quotes and brackets escaped,
// so it can't match any of them.
constexpr Abbreviation abbreviations[] = {
    {R"( text-anchor="start")", ""},
    {R"( font-family="Courier,monospace")", ""},
    {R"( font-family="Helvetica,sans-Serif")", " class='prose'"},
    {R"( font-size="10.00")", ""},
    {R"( stroke="transparent")", ""},
    {R"(<a xlink:href="#v)", "<g data-v='"},
    {"<a", "<g"},
    {"</a>", "</g>"},
    {"\"", "'"},  // Shorter in JSON.
};

void drop_attribute(std::string& line, std::string_view opening) {
  const std::size_t start = line.find(opening);
  if (start == std::string::npos) return;
  line.erase(start, line.find('"', start + opening.size()) + 1 - start);
}

std::string compact_line(std::string line) {
  const bool is_invisible = line.starts_with("<!--") || line.starts_with("<title>") ||
                            line.find(R"(font-size="1.00")") != std::string::npos;
  if (is_invisible) return "";
  drop_attribute(line, R"( id=")");
  drop_attribute(line, R"( xlink:title=")");
  for (const auto& [from, to] : abbreviations) {
    for (std::size_t at = 0; (at = line.find(from, at)) != std::string::npos; at += to.size()) {
      line.replace(at, from.size(), to);
    }
  }
  return line;
}

}  // namespace

std::string compact_svg(std::string_view svg) {
  std::string result;
  for (svg.remove_prefix(svg.find("<svg")); !svg.empty();) {
    const std::string_view line = svg.substr(0, svg.find('\n'));
    result += compact_line(std::string(line));
    svg.remove_prefix(std::min(svg.size(), line.size() + 1));
  }
  return result;
}

}  // namespace rootwalk::viz
