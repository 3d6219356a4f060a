// The `frame` stage: the frame as a column, from high addresses down.

#include <fmt/core.h>

#include "ir/prose.h"
#include "viz/accounts/frame_cells.h"
#include "viz/accounts/machine_names.h"
#include "viz/views/frame_box.h"
#include "viz/views/views.h"

namespace rootwalk::viz {
namespace {

constexpr std::size_t most_cells = 20;  // On one page.

std::string purpose_of(const FrameCell& cell) {
  std::string text;
  for (const machine::SlotId slot : cell.slots) append(text, name(slot));
  append(text, cell.purpose, ": ");
  return text;
}

std::string size_of(const FrameCell& cell) {
  return cell.size == 0 ? "" : counted(cell.size, "byte");
}

std::string summary(const ShownFunction& shown) {
  const machine::Frame& frame = shown.compiled.allocated.frame;
  if (!frame.has_fixed_size()) return "The frame's size varies, so rbp keeps its place.";
  if (frame.size() == 0) return "The function needs no frame: only its return address is there.";
  return fmt::format("The frame takes {} bytes below the return address.", frame.size());
}

}  // namespace

void draw_frame(const ShownFunction& shown, Drawing& drawing) {
  const std::vector<FrameCell> cells = frame_cells(shown);
  drawing.note(summary(shown));
  Grid grid{.has_border = false, .padding = 4};
  const auto add_label = [&](std::string text) {
    grid.rows.push_back({gap(0), prose(std::move(text), Look::Muted).centered(), gap(0).across(2)});
  };
  add_label("↑ the caller's frame");
  for (const FrameCell& cell : drawing.page_of(cells, most_cells, "cells")) {
    grid.rows.push_back({code(cell.address).right(), box_of(shown, cell),
                         prose(size_of(cell), Look::Muted).right(),
                         prose(purpose_of(cell)).within(64, 2)});
  }
  add_label("↓ the frames of callees");
  drawing.add(grid);
}

void list_frame(const ShownFunction& shown, Listing& listing) {
  listing.add(summary(shown));
  for (const FrameCell& cell : frame_cells(shown)) {
    const std::string text = fmt::format("  {:9} {:>9}  {}", cell.address, size_of(cell),
                                         plain(contents_of(shown, cell)));
    listing.add(commented(text, purpose_of(cell), 44), cell.values);
  }
}

}  // namespace rootwalk::viz
