// A finished picture, ready for Graphviz to lay out.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace rootwalk::viz {

struct Picture {
  std::string dot;
  std::uint32_t page_count = 1;
  std::vector<std::string> notes;  // Those of the caption.
};

}  // namespace rootwalk::viz
