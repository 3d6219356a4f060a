#include "viz/accounts/frame_cells.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

#include "viz/accounts/machine_names.h"
#include "viz/accounts/terms.h"

namespace rootwalk::viz {
namespace {

using machine::SlotId;

constexpr std::int32_t word_size = 8;

// The values that each slot holds at one time or another. A value and its relocations count as one.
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
      // One with no origin is where a tail call puts an argument, and lies over other cells.
      if (is_incoming(slot) && frame_.slots[slot].origin) add_slot(slot);
    }
    add_saved();
    floor_ = frame_.local_bytes - frame_.kept_bytes();
    if (frame_.is_realigned()) add_unsized("alignment", "rsp is rounded down");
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
    const auto below = [&](std::int64_t bytes) { return name(frame_.below_return_address(bytes)); };
    const auto add_register = [&](std::string address, std::uint32_t size, machine::Register reg) {
      cells_.push_back({std::move(address), size, fmt::format("saved {}", machine::name(reg)),
                        reg == machine::Register::Rsp ? "restored after a `tailcc` call"
                                                      : "the caller's, to be restored"});
    };
    cells_.push_back({below(0), word_size, "return address", "finds the caller's record"});
    std::int64_t depth = frame_.tail_room;
    if (depth != 0) {
      cells_.push_back(
          {below(depth), frame_.tail_room, "tail room", "for a tail call's arguments"});
    }
    for (const machine::Register reg : frame_.saved) {
      add_register(below(depth += word_size), word_size, reg);
    }
    for (const machine::Register reg : frame_.saved_sse()) {
      add_register(name(frame_.kept_address(reg)), 2 * word_size, reg);
    }
    if (frame_.keeps_rsp) {
      const machine::Register rsp = machine::Register::Rsp;
      add_register(name(frame_.kept_address(rsp)), word_size, rsp);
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
    const std::string address = name(frame_.address_of(id));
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

}  // namespace

std::vector<FrameCell> frame_cells(const ShownFunction& shown) { return Column(shown).cells(); }

}  // namespace rootwalk::viz
