// A stage's text in the making: lines that know which source values they concern.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "viz/accounts/shown_function.h"

namespace rootwalk::viz {

struct ListingLine {
  std::string text;                  // Valid UTF-8, without control characters.
  std::vector<ir::ValueId> sources;  // The one that it is mainly about comes first.
};

class Listing {
 public:
  explicit Listing(const ShownFunction& shown) : shown_(shown) {}

  // The values may be those of any stage; the line gets their sources.
  void add(std::string_view text, const std::vector<ir::ValueId>& values = {});
  // The same after an empty line, unless it is the first.
  void add_heading(std::string_view text, const std::vector<ir::ValueId>& values = {});
  void say(std::string_view message) { add(message); }  // In place of a list of nothing.

  std::vector<ListingLine> finish() { return std::move(lines_); }

 private:
  const ShownFunction& shown_;
  std::vector<ListingLine> lines_;
};

// The text, then the comment if there is one, in a column of its own.
std::string commented(std::string_view text, std::string_view comment, std::size_t column = 56);

}  // namespace rootwalk::viz
