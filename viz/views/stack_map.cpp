// The `stackmap` stage: the frame in the middle, a table for each record on either side of it, and
// an arrow from each location to the cell or the register that it names.

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include "ir/prose.h"
#include "viz/records.h"
#include "viz/views/views.h"
#include "viz/words.h"

namespace rootwalk::viz {
namespace {

using emit::LocationAccount;
using stack_map::Role;

constexpr std::size_t most_tables = 6;      // On one page.
constexpr std::size_t most_locations = 12;  // In one table.
constexpr std::size_t most_cells = 16;      // A longer frame shows only those that are recorded.

enum class Side : std::uint8_t { Left, Right };

// Graphviz's name for a side of a cell.
std::string compass(Side side) { return side == Side::Left ? "w" : "e"; }

Look look_of(Role role) {
  if (role == Role::Derived) return Look::Derived;
  return role == Role::Base || role == Role::Cell ? Look::Base : Look::Plain;
}

// A record, or as much of a long one as makes a table.
struct Part {
  const emit::RecordAccount* record = nullptr;
  bool is_first = true;
  std::vector<RecordEntry> entries;
  std::vector<const LocationAccount*> locations;  // Those of the entries.
};

std::vector<Part> parts_of(const ShownFunction& shown) {
  std::vector<Part> parts;
  for (const emit::RecordAccount* record : shown.records()) {
    parts.push_back({record});
    for (const RecordEntry& entry : lay_out(*record).entries) {
      if (parts.back().locations.size() + (entry.base ? 2 : 1) > most_locations) {
        parts.push_back({.record = record, .is_first = false});
      }
      Part& part = parts.back();
      part.entries.push_back(entry);
      if (entry.base) part.locations.push_back(entry.base);
      part.locations.push_back(entry.location);
    }
  }
  return parts;
}

// The middle of the picture: the frame and the registers, with what they hold at these safepoints.
// Each row has a port at either end.
class FrameColumn {
 public:
  FrameColumn(const ShownFunction& shown, std::span<const Part> parts)
      : shown_(shown),
        cells_(frame_cells(shown)),
        cell_of_(shown.compiled.allocated.frame.slots.size()) {
    for (std::uint32_t index = 0; index < cells_.size(); ++index) {
      FrameCell& cell = cells_[index];
      for (const machine::SlotId slot : cell.slots) cell_of_[slot] = index;
      cell.values.clear();
      cell.safepoints.clear();
      if (!cell.slots.empty()) cell.kind = "not recorded here";
    }
    for (const Part& part : parts) {
      for (const LocationAccount* location : part.locations) hold(*location, part.record->origin);
    }
  }

  // Counted from the top; absent for a register or a constant.
  std::uint32_t cell_of(const LocationAccount& account) const {
    return account.slot ? cell_of_[account.slot] : no_index;
  }

  // Empty for a constant.
  std::string row_name(const LocationAccount& account) const {
    if (is_in_register(account)) return name(account);
    return account.slot ? cell_name(cell_of(account)) : "";
  }

  Grid grid() const {
    Grid grid{.has_border = false};
    grid.rows.push_back({prose("The frame", Look::Heading).centered().across(2)});
    bool is_skipping = false;
    for (std::uint32_t index = 0; index < cells_.size(); ++index) {
      const bool is_shown = cells_.size() <= most_cells || !cells_[index].values.empty();
      if (is_shown) {
        grid.rows.push_back(row_of(cells_[index], cell_name(index)));
      } else if (!is_skipping) {
        grid.rows.push_back({code("…", Look::Muted).centered().across(2)});
      }
      is_skipping = !is_shown;
    }
    if (registers_.empty()) return grid;
    grid.rows.push_back({prose("Registers", Look::Heading).centered().across(2).sized(0, 30)});
    for (const auto& [reg, cell] : registers_) grid.rows.push_back(row_of(cell, reg));
    return grid;
  }

 private:
  static std::string cell_name(std::uint32_t index) { return fmt::format("cell{}", index); }
  static bool is_in_register(const LocationAccount& account) {
    return account.location.kind == stack_map::LocationKind::Register;
  }

  void hold(const LocationAccount& account, ir::ValueId safepoint) {
    if (!is_in_register(account) && !account.slot) return;
    FrameCell& cell =
        is_in_register(account) ? registers_[name(account)] : cells_[cell_of(account)];
    if (is_in_register(account)) cell.address = name(account);
    const auto is_same = [&](ir::ValueId value) {
      return shown_.original(value) == shown_.original(account.origin);
    };
    if (std::ranges::any_of(cell.values, is_same)) return;
    cell.values.push_back(account.origin);
    cell.safepoints.push_back(safepoint);
  }

  Row row_of(const FrameCell& cell, const std::string& row_name) const {
    return {code(cell.address).boxed().filled(Look::Muted).at(compass(Side::Left) + row_name),
            box_of(shown_, cell).at(compass(Side::Right) + row_name)};
  }

  const ShownFunction& shown_;
  std::vector<FrameCell> cells_;
  Table<machine::SlotId, std::uint32_t> cell_of_;
  std::map<std::string, FrameCell> registers_;
};

// Deopt values come first and keep their order, which has a meaning. The order of the pairs, and of
// the stack cells, has none. So those are sorted by address, to keep the arrows from crossing.
std::vector<RecordEntry> in_frame_order(std::vector<RecordEntry> entries,
                                        const FrameColumn& column) {
  std::ranges::sort(entries, {}, [&](const RecordEntry& entry) {
    const bool is_root = entry.kind != RecordEntry::Kind::Deopt;
    return std::tuple(is_root, entry.kind == RecordEntry::Kind::Cell,
                      is_root ? column.cell_of(*entry.location) : 0, entry.number);
  });
  return entries;
}

// One part's table, on one side of the frame, with an arrow from each location to its place.
class RecordTable {
 public:
  RecordTable(const ShownFunction& shown, const Part& part, const FrameColumn& column, Side side)
      : shown_(shown), safepoint_(part.record->origin), column_(column), side_(side) {
    const emit::RecordAccount& record = *part.record;
    const Look look = is_plain(record) ? Look::Plain : Look::Safepoint;
    if (is_plain(record)) grid_.border = Look::Muted;
    add_line(code(shown.describe_call(record.origin), look)
                 .filled(look)
                 .about(record.origin)
                 .within(48, 2));
    add_line(code(heading_of(record)).filled(look).about(record.origin));
    add_line(code(part.is_first ? constants_of(record) : "(continued)", Look::Muted));
    if (part.entries.empty()) add_line(prose("no roots"));

    for (const RecordEntry& entry : in_frame_order(part.entries, column)) {
      add_line(gap(0, 4));
      if (entry.is_one_value()) {
        add_location(*entry.base, "base = derived");
        continue;
      }
      if (entry.base) add_location(*entry.base, name_of(entry.base->role));
      add_location(*entry.location, role_in(record, *entry.location));
    }
  }

  // Graphviz puts the start of an arrow on the left. So on the right, arrows are laid out from the
  // frame, and point back.
  void draw(NodeId frame, Drawing& drawing) && {
    const NodeId table = drawing.add(grid_);
    if (arrows_.empty()) arrows_.push_back({.stroke = Stroke::Invisible});
    for (Arrow& arrow : arrows_) {
      arrow.from.node = table;
      arrow.to.node = frame;
      arrow.points_back = side_ == Side::Right;
      if (arrow.points_back) std::swap(arrow.from, arrow.to);
      drawing.add(arrow);
    }
  }

 private:
  void add_line(Cell cell) { grid_.rows.push_back({std::move(cell).across(3)}); }

  void add_location(const LocationAccount& account, std::string_view role) {
    const Look look = look_of(account.role);
    Row& row = grid_.rows.emplace_back(
        Row{prose(std::string(role)),
            code(marked(shown_.label(account.origin, safepoint_), look)).within(26, 2),
            code(name(account)).right().within(22)});
    for (Cell& cell : row) cell = std::move(cell).filled(look).about(account.origin);

    const std::string target = column_.row_name(account);
    if (target.empty()) return;
    const Side inward = side_ == Side::Left ? Side::Right : Side::Left;
    Cell& start = inward == Side::Right ? row.back() : row.front();
    start.port = fmt::format("entry{}", arrows_.size());
    const End from{.port = fmt::format("{}:{}", start.port, compass(inward))};
    const End to{.port = fmt::format("{0}{1}:{0}", compass(side_), target)};
    arrows_.push_back(pointer(from, to, look, account.origin));
  }

  const ShownFunction& shown_;
  ir::ValueId safepoint_;
  const FrameColumn& column_;
  Side side_;
  Grid grid_{.border = Look::Safepoint, .padding = 3};
  std::vector<Arrow> arrows_;
};

}  // namespace

void draw_stack_map(const ShownFunction& shown, Drawing& drawing) {
  const std::vector<Part> all = parts_of(shown);
  if (all.empty()) return drawing.say(why_no_safepoints(shown) + " So it has no record.");
  const std::span<const Part> parts = drawing.page_of(all, most_tables, "tables");
  drawing.lead_right(1.1);
  const FrameColumn column(shown, parts);
  const NodeId frame = drawing.add(column.grid());
  for (std::size_t index = 0; index < parts.size(); ++index) {
    const Side side = 2 * index < parts.size() ? Side::Left : Side::Right;
    RecordTable(shown, parts[index], column, side).draw(frame, drawing);
  }
}

void list_stack_map(const ShownFunction& shown, Listing& listing) {
  const std::vector<const emit::RecordAccount*> records = shown.records();
  if (records.empty()) return listing.say(why_no_safepoints(shown));
  const emit::Account& emission = shown.compiled.emission;
  const bool is_known = emission.stack_size != stack_map::unknown_stack_size;
  listing.add(fmt::format("stack size {}, {}",
                          is_known ? std::to_string(emission.stack_size) : "unknown",
                          counted(emission.records.size(), "record")));
  for (const emit::RecordAccount* record : records) {
    listing.add_heading(shown.describe_call(record->origin), {record->origin});
    list_record(shown, *record, "  ", listing);
  }
}

}  // namespace rootwalk::viz
