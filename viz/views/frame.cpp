#include "viz/views/frame.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

#include "viz/views/views.h"
#include "viz/words.h"

namespace rootwalk::viz {
namespace {

using machine::SlotId;

// A value and its relocations count as one.
Table<SlotId, std::vector<ir::ValueId>> occupants_of(const Subject& subject) {
  const machine::Function& function = subject.compiled.allocated;
  Table<SlotId, std::vector<ir::ValueId>> occupants(function.frame.slots.size());
  std::set<std::pair<SlotId, ir::ValueId>> seen;
  const auto add = [&](SlotId slot, ir::ValueId value) {
    if (slot && value && seen.emplace(slot, subject.original(value)).second) {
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

class Column {
 public:
  explicit Column(const Subject& subject)
      : frame_(subject.compiled.allocated.frame), occupants_(occupants_of(subject)) {}

  std::vector<FrameCell> cells() && {
    add_slots(true);
    add_saved();
    floor_ = frame_.local_bytes;
    if (frame_.is_realigned()) add_unsized("alignment", "rsp is rounded down");
    add_slots(false);
    pad_down_to(frame_.outgoing_bytes);
    if (frame_.is_dynamic) add_unsized("dynamic", "grows at run time");
    if (frame_.outgoing_bytes > 0) {
      cells_.push_back({"rsp+0", frame_.outgoing_bytes, "outgoing", "stack arguments of calls"});
    }
    return std::move(cells_);
  }

 private:
  void add_unsized(std::string kind, std::string purpose) {
    cells_.push_back({"", 0, std::move(kind), std::move(purpose)});
  }

  void add_saved() {
    const auto address = [&](std::size_t pushes) {
      const auto below_top = static_cast<std::int32_t>(8 * pushes);
      if (frame_.has_frame_pointer()) return name({machine::Register::Rbp, 8 - below_top});
      return name({machine::Register::Rsp, static_cast<std::int32_t>(frame_.size()) - below_top});
    };
    cells_.push_back({address(0), 8, "return address", "finds the caller's record"});
    for (std::size_t index = 0; index < frame_.saved.size(); ++index) {
      const std::string_view reg = machine::name(frame_.saved[index]);
      cells_.push_back(
          {address(index + 1), 8, fmt::format("saved {}", reg), "the caller's, to be restored"});
    }
  }

  void pad_down_to(std::int64_t offset) {
    if (offset >= floor_) return;
    const bool is_from_rsp = !frame_.is_dynamic;
    cells_.push_back({is_from_rsp ? fmt::format("rsp+{}", offset) : "",
                      static_cast<std::uint32_t>(floor_ - offset), "padding",
                      "keeps the stack aligned"});
  }

  void add_slots(bool incoming) {
    std::vector<SlotId> slots;
    for (const SlotId id : frame_.slots.ids()) {
      const machine::Slot& slot = frame_.slots[id];
      if ((slot.kind == machine::SlotKind::Incoming) == incoming) slots.push_back(id);
    }
    std::ranges::sort(slots, {},
                      [&](SlotId id) { return std::pair(-frame_.slots[id].offset, id); });
    for (const SlotId id : slots) {
      const machine::Slot& slot = frame_.slots[id];
      const std::string address = name(frame_.address_of(id));
      if (cells_.empty() || cells_.back().slots.empty() || cells_.back().address != address) {
        if (!incoming) pad_down_to(slot.offset + slot.size);
        cells_.push_back(
            {address, 0, std::string(words(slot.kind).name), std::string(words(slot.kind).phrase)});
      }
      FrameCell& cell = cells_.back();
      cell.size = std::max(cell.size, slot.size);
      cell.slots.push_back(id);
      cell.values.insert(cell.values.end(), occupants_[id].begin(), occupants_[id].end());
      floor_ = slot.offset;
    }
  }

  const machine::Frame& frame_;
  Table<SlotId, std::vector<ir::ValueId>> occupants_;
  std::vector<FrameCell> cells_;
  std::int64_t floor_ = 0;  // The offset of the lowest byte so far.
};

Text contents_of(const Subject& subject, const FrameCell& cell) {
  if (cell.values.empty()) return {{cell.kind, Look::Muted}};
  Text text;
  for (const ir::ValueId value : cell.values) {
    if (!text.empty()) text.push_back({", "});
    text.push_back(marked(subject.source_name(value), subject.look(value)));
  }
  return text;
}

std::string purpose_of(const FrameCell& cell) {
  std::string text;
  for (const SlotId slot : cell.slots) append(text, name(slot));
  append(text, cell.purpose, ": ");
  return text;
}

std::string size_of(const FrameCell& cell) {
  return cell.size == 0 ? "" : counted(cell.size, "byte");
}

std::string summary(const Subject& subject) {
  const machine::Frame& frame = subject.compiled.allocated.frame;
  if (frame.has_frame_pointer()) return "The frame's size varies, so rbp keeps its place.";
  if (frame.size() == 0) return "The function needs no frame: only its return address is there.";
  return fmt::format("The frame takes {} bytes below the return address.", frame.size());
}

}  // namespace

std::vector<FrameCell> frame_cells(const Subject& subject) { return Column(subject).cells(); }

Cell box_of(const Subject& subject, const FrameCell& cell) {
  const ir::ValueId first = cell.values.empty() ? ir::ValueId{} : cell.values.front();
  const Look look = cell.values.empty() ? Look::Muted : subject.look(first);
  return code(contents_of(subject, cell))
      .filled(look)
      .boxed()
      .centered()
      .about(first)
      .within(26, 2)
      .sized(130, cell.size > 8 ? 40 : 28);
}

void draw_frame(const Subject& subject, Drawing& drawing) {
  const std::vector<FrameCell> cells = frame_cells(subject);
  drawing.note(summary(subject));
  Grid grid{.has_border = false, .padding = 4};
  const auto add_label = [&](std::string text) {
    grid.rows.push_back({gap(0), prose(std::move(text), Look::Muted).centered(), gap(0).across(2)});
  };
  add_label("↑ the caller's frame");
  for (const FrameCell& cell : drawing.page_of(cells, 20, "cells")) {
    grid.rows.push_back({code(cell.address).right(), box_of(subject, cell),
                         prose(size_of(cell), Look::Muted).right(),
                         prose(purpose_of(cell)).within(64, 2)});
  }
  add_label("↓ the frames of callees");
  drawing.add(grid);
}

void list_frame(const Subject& subject, Listing& listing) {
  listing.add(summary(subject));
  for (const FrameCell& cell : frame_cells(subject)) {
    const std::string text = fmt::format("  {:9} {:>9}  {}", cell.address, size_of(cell),
                                         plain(contents_of(subject, cell)));
    listing.add(commented(text, purpose_of(cell), 44), cell.values);
  }
}

}  // namespace rootwalk::viz
