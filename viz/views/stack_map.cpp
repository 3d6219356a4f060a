// The `stackmap` stage: the records on either side of the frame, with their locations pointing in.

#include "viz/views/stack_map.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <tuple>

#include "viz/views/frame.h"
#include "viz/views/views.h"
#include "viz/words.h"

namespace rootwalk::viz {
namespace {

using stack_map::Role;
using Entry = emit::LocationAccount;

constexpr std::size_t leading_constants = 3;
constexpr std::size_t most_entries = 12;  // In one table; even, so as to part no pair.
constexpr std::size_t most_cells = 16;
constexpr std::size_t most_tables = 6;

std::span<const Entry> entries_of(const emit::RecordAccount& record) {
  return std::span(record.locations).subspan(leading_constants);
}

std::string constants_of(const emit::RecordAccount& record) {
  return fmt::format("convention {}, flags {}, {} deopt", record.locations[0].constant,
                     record.locations[1].constant, record.locations[2].constant);
}

std::string heading_of(const emit::RecordAccount& record) {
  return fmt::format("returns to +0x{:x}, id 0x{:X}", record.return_offset, record.id);
}

Look look_of(Role role) {
  if (role == Role::Derived) return Look::Derived;
  return role == Role::Deopt ? Look::Plain : Look::Base;
}

// A record, or as much of a long one as makes a table.
struct Part {
  const emit::RecordAccount* record = nullptr;
  std::span<const Entry> entries;
};

std::vector<Part> parts_of(const Subject& subject) {
  std::vector<Part> parts;
  for (const emit::RecordAccount& record : subject.compiled.emission.records) {
    if (!subject.shows(record.origin)) continue;
    std::span<const Entry> rest = entries_of(record);
    do {
      std::size_t count = std::min(rest.size(), most_entries);
      if (count > 0 && rest[count - 1].role == Role::Base) --count;
      parts.push_back({&record, rest.first(count)});
      rest = rest.subspan(count);
    } while (!rest.empty());
  }
  return parts;
}

// A base's own pair names one place twice, so it takes one row.
bool is_own_pair(const Entry& entry) {
  return entry.role == Role::Base && (&entry + 1)->location == entry.location;
}

class Map {
 public:
  Map(const Subject& subject, std::span<const Part> parts, Drawing& drawing);
  void add(const Part& part, bool is_on_left);

 private:
  std::string port_of(const Entry& entry) const;  // Empty for a constant.
  std::vector<const Entry*> in_frame_order(std::span<const Entry> entries) const;
  Row row_of(const Entry& entry, const std::string& port, bool is_on_left) const;
  void add_registers(std::span<const Part> parts, Grid& grid) const;

  const Subject& subject_;
  Drawing& drawing_;
  Table<machine::SlotId, std::uint32_t> cell_of_;
  NodeId frame_;
};

std::string Map::port_of(const Entry& entry) const {
  if (entry.location.kind == stack_map::LocationKind::Register) return name(entry);
  return entry.slot ? fmt::format("cell{}", cell_of_[entry.slot]) : "";
}

Map::Map(const Subject& subject, std::span<const Part> parts, Drawing& drawing)
    : subject_(subject), drawing_(drawing) {
  const std::vector<FrameCell> cells = frame_cells(subject);
  cell_of_.resize(subject.compiled.allocated.frame.slots.size());
  for (std::uint32_t index = 0; index < cells.size(); ++index) {
    for (const machine::SlotId slot : cells[index].slots) cell_of_[slot] = index;
  }
  // A cell is shown with what it holds at these safepoints. A long frame shows no other cells.
  std::vector<std::vector<ir::ValueId>> held(cells.size());
  for (const Part& part : parts) {
    for (const Entry& entry : part.entries) {
      if (!entry.slot) continue;
      std::vector<ir::ValueId>& values = held[cell_of_[entry.slot]];
      const auto is_same = [&](ir::ValueId value) {
        return subject.original(value) == subject.original(entry.origin);
      };
      if (std::ranges::none_of(values, is_same)) values.push_back(entry.origin);
    }
  }

  Grid grid{.has_border = false};
  grid.rows.push_back({prose("The frame", Look::Heading).centered().across(2)});
  bool is_skipping = false;
  for (std::uint32_t index = 0; index < cells.size(); ++index) {
    const bool is_shown = cells.size() <= most_cells || !held[index].empty();
    if (!is_shown && !is_skipping)
      grid.rows.push_back({code("…", Look::Muted).centered().across(2)});
    is_skipping = !is_shown;
    if (!is_shown) continue;
    FrameCell cell = cells[index];
    cell.values = held[index];
    if (!cell.slots.empty()) cell.kind = "not recorded here";
    grid.rows.push_back(
        {code(cell.address).boxed().filled(Look::Muted).at(fmt::format("wcell{}", index)),
         box_of(subject, cell).at(fmt::format("ecell{}", index))});
  }
  add_registers(parts, grid);
  frame_ = drawing.add(grid);
}

void Map::add_registers(std::span<const Part> parts, Grid& grid) const {
  std::map<std::string, FrameCell> registers;
  for (const Part& part : parts) {
    for (const Entry& entry : part.entries) {
      if (entry.location.kind != stack_map::LocationKind::Register) continue;
      registers.try_emplace(name(entry), FrameCell{.values = {entry.origin}});
    }
  }
  if (registers.empty()) return;
  grid.rows.push_back({prose("Registers", Look::Heading).centered().across(2).sized(0, 30)});
  for (const auto& [reg, cell] : registers) {
    grid.rows.push_back({code(reg).boxed().filled(Look::Muted).at("w" + reg),
                         box_of(subject_, cell).at("e" + reg)});
  }
}

// The order of a record's pairs means nothing, so they are sorted to keep the arrows from crossing.
std::vector<const Entry*> Map::in_frame_order(std::span<const Entry> entries) const {
  std::vector<const Entry*> order;
  for (const Entry& entry : entries) order.push_back(&entry);
  std::ranges::sort(order, {}, [&](const Entry* entry) {
    const Entry* derived = entry->role == Role::Base ? entry + 1 : entry;
    const bool has_cell = derived->slot && derived->role != Role::Deopt;
    return std::tuple(derived->role, has_cell ? cell_of_[derived->slot] : no_index, entry);
  });
  return order;
}

Row Map::row_of(const Entry& entry, const std::string& port, bool is_on_left) const {
  const Look look = look_of(entry.role);
  const std::string_view role = is_own_pair(entry) ? "base = derived" : name_of(entry.role);
  Row row = {prose(std::string(role)),
             code(Text{marked(subject_.source_name(entry.origin), look)}).within(22),
             code(name(entry)).right().within(22)};
  (is_on_left ? row.back() : row.front()).port = port;
  for (Cell& cell : row) cell = std::move(cell).filled(look).about(entry.origin);
  return row;
}

void Map::add(const Part& part, bool is_on_left) {
  const emit::RecordAccount& record = *part.record;
  Grid grid{.border = Look::Safepoint, .padding = 3};
  const auto add_line = [&](Cell cell) { grid.rows.push_back({std::move(cell).across(3)}); };
  add_line(code(subject_.describe_call(record.origin), Look::Safepoint)
               .filled(Look::Safepoint)
               .about(record.origin)
               .within(40));
  add_line(code(heading_of(record)).filled(Look::Safepoint).about(record.origin));
  const bool is_first = part.entries.data() == entries_of(record).data();
  add_line(code(is_first ? constants_of(record) : "(continued)", Look::Muted));
  if (part.entries.empty()) add_line(prose("no roots"));

  std::vector<Arrow> arrows;
  for (const Entry* next : in_frame_order(part.entries)) {
    const Entry& entry = *next;
    if (entry.role == Role::Derived && is_own_pair(*(next - 1))) continue;
    // A gap sets each pair apart.
    if (entry.role != Role::Derived) add_line(gap(0, 4));
    const std::string port = fmt::format("entry{}", arrows.size());
    const std::string target = port_of(entry);
    grid.rows.push_back(row_of(entry, target.empty() ? "" : port, is_on_left));
    if (target.empty()) continue;
    const End from{{}, port + (is_on_left ? ":e" : ":w")};
    const End to{frame_, is_on_left ? "w" + target + ":w" : "e" + target + ":e"};
    arrows.push_back(pointer(from, to, look_of(entry.role), entry.origin));
  }
  const NodeId node = drawing_.add(grid);
  if (arrows.empty()) arrows.push_back({.to = {frame_}, .stroke = Stroke::Invisible});
  for (Arrow& arrow : arrows) {
    arrow.from.node = node;
    if (!is_on_left) std::swap(arrow.from, arrow.to);
    arrow.points_back = !is_on_left;
    drawing_.add(arrow);
  }
}

}  // namespace

void list_record(const Subject& subject, const emit::RecordAccount& record, std::string_view indent,
                 Listing& listing) {
  listing.add(fmt::format("{}record {}: {}, {}", indent, record.index, heading_of(record),
                          constants_of(record)),
              {record.origin});
  const auto describe = [&](const Entry& entry) {
    std::string text = fmt::format("{} {}", name_of(entry.role), name(entry));
    if (entry.location.size != 8) text += fmt::format(", {}", counted(entry.location.size, "byte"));
    return entry.origin.is_local() ? fmt::format("{} ({})", text, subject.source_name(entry.origin))
                                   : text;
  };
  for (const Entry& entry : entries_of(record)) {
    if (entry.role == Role::Base) continue;
    if (entry.role != Role::Derived) {
      listing.add(fmt::format("{}  {}", indent, describe(entry)), {entry.origin});
      continue;
    }
    const Entry& base = *(&entry - 1);
    listing.add(fmt::format("{}  {}, {}", indent, describe(base), describe(entry)),
                {entry.origin, base.origin});
  }
}

void draw_stack_map(const Subject& subject, Drawing& drawing) {
  const std::vector<Part> all = parts_of(subject);
  if (all.empty()) return drawing.say(why_no_safepoints(subject) + " So it has no record.");
  const std::span<const Part> parts = drawing.page_of(all, most_tables, "tables");
  drawing.lead_right(1.1);
  Map map(subject, parts, drawing);
  for (std::size_t index = 0; index < parts.size(); ++index) {
    map.add(parts[index], 2 * index < parts.size());
  }
}

void list_stack_map(const Subject& subject, Listing& listing) {
  if (parts_of(subject).empty()) return listing.say(why_no_safepoints(subject));
  const emit::Account& emission = subject.compiled.emission;
  const bool is_known = emission.stack_size != stack_map::unknown_stack_size;
  listing.add(fmt::format("stack size {}, {}",
                          is_known ? std::to_string(emission.stack_size) : "unknown",
                          counted(emission.records.size(), "record")));
  for (const emit::RecordAccount& record : emission.records) {
    if (!subject.shows(record.origin)) continue;
    listing.add_heading(subject.describe_call(record.origin), {record.origin});
    list_record(subject, record, "  ", listing);
  }
}

}  // namespace rootwalk::viz
