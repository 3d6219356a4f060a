// A stage's text in the making: lines that know which source values they concern.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ir/prose.h"
#include "viz/stages.h"
#include "viz/subject.h"

namespace rootwalk::viz {

class Listing {
 public:
  explicit Listing(const Subject& subject) : subject_(subject) {}

  // The values may be those of any stage; the line gets their sources.
  void add(std::string_view text, const std::vector<ir::ValueId>& values = {});
  void add_heading(std::string_view text, const std::vector<ir::ValueId>& values = {});
  void say(std::string_view message) { add(message); }  // In place of a list of nothing.

  std::vector<Line> finish() { return std::move(lines_); }

 private:
  const Subject& subject_;
  std::vector<Line> lines_;
};

// The text, then the comment if there is one, in a column of its own.
std::string commented(std::string_view text, std::string_view comment, std::size_t column = 56);

std::string hex(std::span<const std::uint8_t> bytes);  // `48 89 c7`

}  // namespace rootwalk::viz
