#include "viz/listing.h"

#include <fmt/core.h>

#include <algorithm>

#include "viz/escape.h"

namespace rootwalk::viz {

void Listing::add(std::string_view text, const std::vector<ir::ValueId>& values) {
  std::vector<ir::ValueId> sources;
  for (const ir::ValueId value : values) {
    const ir::ValueId source = subject_.source(value);
    if (source && (sources.empty() || source != sources.front())) sources.push_back(source);
  }
  if (!sources.empty()) {
    std::sort(sources.begin() + 1, sources.end());
    sources.erase(std::unique(sources.begin(), sources.end()), sources.end());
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

std::string hex(std::span<const std::uint8_t> bytes) {
  std::string text;
  for (const std::uint8_t byte : bytes) append(text, fmt::format("{:02x}", byte), " ");
  return text;
}

}  // namespace rootwalk::viz
