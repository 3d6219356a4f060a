// The `frame` stage: the frame as a column of cells, from high addresses down.
//
// The frame itself lists only its slots. The column also has what lies between them (the return
// address, saved registers, padding), so that its cells account for every byte.

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "ir/prose.h"
#include "viz/views/views.h"
#include "viz/words.h"

namespace rootwalk::viz {
namespace {

using machine::SlotId;
using machine::stack_pointer;
using machine::word_bytes;

// The values that each slot holds at one time or another, one for each family.
Table<SlotId, std::vector<ir::ValueId>> occupants_of(const ShownFunction& shown) {
  const machine::Function& function = shown.compiled.allocated;
  Table<SlotId, std::vector<ir::ValueId>> occupants(function.frame.slots.size());
  std::set<std::pair<SlotId, ir::ValueId>> seen;
  const auto add = [&](SlotId slot, ir::ValueId value) {
    if (slot && value && seen.emplace(slot, shown.original(value)).second) {
      occupants[slot].push_back(value);
    }
  };
  for (const SlotId slot : function.frame.slots.ids()) add(slot, function.frame.slots[slot].origin);
  for (const machine::Virtual& value : function.virtuals) add(value.slot, value.origin);
  for (const machine::Recorded& entry : function.recorded[function.recorded.since(0)]) {
    if (entry.kind == machine::Recorded::Kind::InSlot) add(entry.slot, entry.origin);
  }
  return occupants;
}

// The first safepoint of each root, so that the frame can call it what a record calls it.
std::map<ir::ValueId, ir::ValueId> first_safepoints(const ShownFunction& shown) {
  std::map<ir::ValueId, ir::ValueId> safepoints;
  for (const passes::SafepointAccount& safepoint : shown.rewrite.safepoints) {
    for (const passes::RelocationAccount& root : safepoint.relocated) {
      safepoints.emplace(root.reference, safepoint.call);
    }
  }
  return safepoints;
}

// Lists the cells from the top down.
class Column {
 public:
  explicit Column(const ShownFunction& shown)
      : frame_(shown.compiled.allocated.frame), occupants_(occupants_of(shown)) {
    for (const SlotId slot : frame_.slots.ids()) slots_from_top_.push_back(slot);
    std::ranges::sort(slots_from_top_, {},
                      [&](SlotId slot) { return std::pair(-frame_.slots[slot].offset, slot); });
  }

  std::vector<FrameCell> cells() && {
    for (const SlotId slot : slots_from_top_) {
      // An incoming slot with no origin is no argument of this function. It is where a tail call
      // puts one of its own, on top of other cells, so it is not drawn.
      if (is_incoming(slot) && frame_.slots[slot].origin) add_slot(slot);
    }
    add_saved();
    floor_ = frame_.local_bytes - kept_bytes(frame_);
    if (is_realigned(frame_)) add_unsized("alignment", "rsp is rounded down");
    for (const SlotId slot : slots_from_top_) {
      if (!is_incoming(slot)) add_slot(slot);
    }
    pad_down_to(frame_.outgoing_bytes);
    if (frame_.is_dynamic) add_unsized("dynamic", "grows at run time");
    if (frame_.outgoing_bytes > 0) {
      cells_.push_back({"rsp+0", frame_.outgoing_bytes, "outgoing", "stack arguments of calls"});
    }
    return std::move(cells_);
  }

 private:
  bool is_incoming(SlotId slot) const {
    return frame_.slots[slot].kind == machine::SlotKind::Incoming;
  }

  void add_unsized(std::string kind, std::string purpose) {
    cells_.push_back({"", 0, std::move(kind), std::move(purpose)});
  }

  // The return address, and what the prologue puts below it.
  void add_saved() {
    const auto below = [&](std::int64_t bytes) {
      return name(below_return_address(frame_, bytes));
    };
    const auto add_register = [&](std::string address, std::uint32_t size, machine::Register reg) {
      cells_.push_back({std::move(address), size, fmt::format("saved {}", machine::name(reg)),
                        reg == stack_pointer ? "restored after a `tailcc` call"
                                             : "the caller's, to be restored"});
    };
    cells_.push_back({below(0), word_bytes, "return address", "finds the caller's record"});
    std::int64_t depth = frame_.tail_room;
    if (depth != 0) {
      cells_.push_back(
          {below(depth), frame_.tail_room, "tail room", "for a tail call's arguments"});
    }
    for (const machine::Register reg : frame_.saved) {
      add_register(below(depth += word_bytes), word_bytes, reg);
    }
    for (const machine::Register reg : saved_floats(frame_)) {
      add_register(name(kept_address(frame_, reg)), 2 * word_bytes, reg);
    }
    if (frame_.keeps_stack_pointer) {
      add_register(name(kept_address(frame_, stack_pointer)), word_bytes, stack_pointer);
    }
  }

  void pad_down_to(std::int64_t offset) {
    if (offset >= floor_) return;
    const bool is_from_rsp = !frame_.is_dynamic;
    cells_.push_back({is_from_rsp ? fmt::format("rsp+{}", offset) : "",
                      static_cast<std::uint32_t>(floor_ - offset), "padding",
                      "keeps the stack aligned"});
  }

  // Slots that are never in use together may have one address, and then share a cell.
  void add_slot(SlotId id) {
    const machine::Slot& slot = frame_.slots[id];
    const std::string address = name(address_of(frame_, id));
    const bool shares_cell =
        !cells_.empty() && !cells_.back().slots.empty() && cells_.back().address == address;
    if (!shares_cell) {
      if (!is_incoming(id)) pad_down_to(slot.offset + slot.size);
      const Term kind = term(slot.kind);
      cells_.push_back({address, 0, std::string(kind.name), std::string(kind.phrase)});
    }
    FrameCell& cell = cells_.back();
    cell.size = std::max(cell.size, slot.size);
    cell.slots.push_back(id);
    cell.values.insert(cell.values.end(), occupants_[id].begin(), occupants_[id].end());
    floor_ = slot.offset;
  }

  const machine::Frame& frame_;
  Table<SlotId, std::vector<ir::ValueId>> occupants_;
  std::vector<SlotId> slots_from_top_;
  std::vector<FrameCell> cells_;
  std::int64_t floor_ = 0;  // The offset of the lowest byte so far.
};

// Its values, or else its kind.
Text contents_of(const ShownFunction& shown, const FrameCell& cell) {
  if (cell.values.empty()) return {{cell.kind, Look::Muted}};
  Text text;
  for (std::size_t index = 0; index < cell.values.size(); ++index) {
    const ir::ValueId value = cell.values[index];
    if (!text.empty()) text.push_back({", "});
    text.push_back(marked(shown.label(value, cell.safepoints[index]), shown.look(value)));
  }
  return text;
}

constexpr std::size_t cells_per_page = 20;  // On one page.

std::string purpose_of(const FrameCell& cell) {
  std::string text;
  for (const SlotId slot : cell.slots) append(text, name(slot));
  append(text, cell.purpose, ": ");
  return text;
}

std::string size_of(const FrameCell& cell) {
  return cell.size == 0 ? "" : counted(cell.size, "byte");
}

std::string summary(const ShownFunction& shown) {
  const machine::Frame& frame = shown.compiled.allocated.frame;
  if (!has_fixed_size(frame)) return "The frame's size varies, so rbp keeps its place.";
  if (frame_size(frame) == 0)
    return "The function needs no frame: only its return address is there.";
  return fmt::format("The frame takes {} bytes below the return address.", frame_size(frame));
}

}  // namespace

std::vector<FrameCell> frame_cells(const ShownFunction& shown) {
  std::vector<FrameCell> cells = Column(shown).cells();
  std::map<ir::ValueId, ir::ValueId> safepoints = first_safepoints(shown);
  for (FrameCell& cell : cells) {
    for (const ir::ValueId value : cell.values) {
      cell.safepoints.push_back(safepoints[shown.original(value)]);
    }
  }
  return cells;
}

Cell box_of(const ShownFunction& shown, const FrameCell& cell) {
  const ir::ValueId first = cell.values.empty() ? ir::ValueId{} : cell.values.front();
  const Look look = cell.values.empty() ? Look::Muted : shown.look(first);
  return code(contents_of(shown, cell))
      .filled(look)
      .boxed()
      .centered()
      .about(first)
      .within(26, 3)
      .sized(130, cell.size > 8 ? 40 : 28);
}

void draw_frame(const ShownFunction& shown, Drawing& drawing) {
  const std::vector<FrameCell> cells = frame_cells(shown);
  drawing.note(summary(shown));
  Grid grid{.has_border = false, .padding = 4};
  const auto add_label = [&](std::string text) {
    grid.rows.push_back({gap(0), prose(std::move(text), Look::Muted).centered(), gap(0).across(2)});
  };
  add_label("↑ the caller's frame");
  for (const FrameCell& cell : drawing.page_of(cells, cells_per_page, "cells")) {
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
