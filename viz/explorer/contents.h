// What goes into the page besides listings and stories: its own source files, the pictures, and the
// walkthroughs of the algorithms.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "viz/explorer/page.h"

namespace rootwalk::viz {

// The build embeds these; see cmake/EmbedExplorer.cmake.
extern const std::string_view page_styles;
extern const std::string_view page_script;

// The pages of one stage's picture of one function.
struct Album {
  struct Sheet {
    std::string svg;
    std::vector<std::string> notes;
  };
  std::vector<Sheet> sheets;     // The first pages.
  std::uint32_t page_count = 1;  // With those that were left out.
};

// For each focus, an album for each of `stages()`, with as many pages as the budget allows.
std::vector<std::vector<Album>> draw_albums(const Compilation& compilation,
                                            const PageRequest& request);

// A taught algorithm, replayed from its account. Each is told in the same way, so the page needs
// only one player: a table that starts empty, and steps that each fill in some of its cells and say
// why.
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
  std::string excuse;        // Shown if there are no steps, to say why.
};

// Liveness, the base lattice, and slot assignment under each policy.
std::vector<Walkthrough> walkthroughs(const ShownFunction& shown);

}  // namespace rootwalk::viz
