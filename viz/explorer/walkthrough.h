// The taught algorithms, replayed from their accounts.
//
// Each is told in the same way, so the page needs only one player: a table that starts empty, and
// steps that each fill in some of its cells and say why.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "viz/accounts/shown_function.h"

namespace rootwalk::viz {

struct Walkthrough {
  struct Label {
    std::string text;
    ir::ValueId value;  // Of the input.
    Look look = Look::Plain;
  };
  struct Entry {
    std::uint32_t row = 0;
    std::uint32_t column = 0;
    Label label;
    std::string reason;
  };
  struct Step {
    std::string title;
    std::vector<Entry> entries;
  };

  std::string name;  // For links.
  std::string title;
  std::string_view stage;  // The one that shows the result.
  std::string idea;
  bool moves_along_rows = false;  // An entry replaces the one before it in its row.
  std::vector<Label> rows;
  std::vector<Label> columns;
  std::vector<Step> steps;
  std::size_t left_out = 0;  // Entries for which the table has no room.
  std::string excuse;        // Why there may be no steps.
};

// Liveness, the base lattice, and slot assignment under each policy.
std::vector<Walkthrough> walkthroughs(const ShownFunction& shown);

}  // namespace rootwalk::viz
