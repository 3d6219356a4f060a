// The text of an input file, and places in it.
//
// A place is kept as a byte offset, which costs the parser nothing. Lines and columns are worked
// out only when a message or a picture asks for them.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "ir/id.h"

namespace rootwalk {

// A byte offset into the source text. A default Position is nowhere.
using Position = Id<struct PositionTag>;

struct LineAndColumn {
  std::uint32_t line = 0;  // Both count from 1.
  std::uint32_t column = 0;
};

class Source {
 public:
  // Takes a file's bytes as people save them (UTF-8, or UTF-16 with a byte-order mark). Throws on
  // bitcode.
  Source(std::string path, std::string bytes);

  const std::string& path() const { return path_; }
  const std::string& text() const { return text_; }
  LineAndColumn locate(Position position) const;
  std::uint32_t line_count() const;
  std::string_view line(std::uint32_t number) const;  // Without its line ending.

 private:
  const std::vector<std::uint32_t>& line_starts() const;

  std::string path_;
  std::string text_;
  mutable std::vector<std::uint32_t> line_starts_;  // Found when first needed.
};

}  // namespace rootwalk
