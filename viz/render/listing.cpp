#include "viz/render/listing.h"

#include <fmt/core.h>

#include <algorithm>

#include "ir/sorted.h"
#include "viz/text/printable.h"

namespace rootwalk::viz {

void Listing::add(std::string_view text, const std::vector<ir::ValueId>& values) {
  std::vector<ir::ValueId> sources;
  for (const ir::ValueId value : values) {
    if (const ir::ValueId source = shown_.source(value)) sources.push_back(source);
  }
  if (!sources.empty()) {
    const ir::ValueId first = sources.front();
    std::erase(sources, first);
    sort_unique(sources);
    sources.insert(sources.begin(), first);
  }
  lines_.push_back({printable(text), std::move(sources)});
}

void Listing::add_heading(std::string_view text, const std::vector<ir::ValueId>& values) {
  if (!lines_.empty()) add("");
  add(text, values);
}

std::string commented(std::string_view text, std::string_view comment, std::size_t column) {
  std::string line = printable(text);
  if (comment.empty()) return line;
  line.append(column - std::min(column, width_of(line)), ' ');
  return fmt::format("{} ; {}", line, comment);
}

}  // namespace rootwalk::viz
