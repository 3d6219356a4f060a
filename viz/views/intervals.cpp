// The `intervals` stage: a chart with a bar for each virtual register, which runs down beside the
// machine code and says in which register or slot the value is kept.

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <tuple>
#include <utility>

#include "ir/prose.h"
#include "viz/code.h"
#include "viz/views/views.h"
#include "viz/words.h"

namespace rootwalk::viz {
namespace {

using regalloc::Interval;
using regalloc::LiveRange;
using regalloc::Point;

constexpr std::size_t most_intervals = 14;

bool overlap(LiveRange a, LiveRange b) { return a.begin < b.end && b.begin < a.end; }

// Those in focus, in the allocator's order.
std::vector<CodeBlock> blocks_in_order(const ShownFunction& shown) {
  const machine::Function& function = shown.compiled.selected;
  std::vector<CodeBlock> blocks;
  for (const machine::BlockId block : shown.compiled.allocation.order) {
    if (!shown.in_focus(function.blocks[block].origin)) continue;
    blocks.push_back(machine_block(shown, function, block));
  }
  return blocks;
}

LiveRange points_of(const InstructionPoints& points, const LineInBlock& line) {
  return points.of(machine::BlockId{line.block->number}, line.index());
}

// Those that are live anywhere from the first of the lines to the last.
std::vector<const Interval*> intervals_in(const ShownFunction& shown,
                                          const InstructionPoints& points,
                                          std::span<const LineInBlock> lines) {
  const LiveRange range{points_of(points, lines.front()).begin,
                        points_of(points, lines.back()).end};
  std::vector<const Interval*> intervals;
  for (const Interval& interval : shown.compiled.allocation.intervals) {
    if (is_live(interval, range)) intervals.push_back(&interval);
  }
  return intervals;
}

std::string slot_of(const ShownFunction& shown, const Interval& interval) {
  const machine::SlotId slot = shown.compiled.allocated.virtuals[interval.value].slot;
  return slot ? name(slot) : "slot";
}

// If they don't all fit, references are kept first, and then the longest. Leaves them in the order
// in which they begin.
void keep_what_fits(const ShownFunction& shown, std::vector<const Interval*>& intervals,
                    Drawing& drawing) {
  std::ranges::sort(intervals, std::greater{}, [&](const Interval* interval) {
    return std::tuple(shown.compiled.allocated.virtuals[interval->value].is_reference,
                      interval->ranges.back().end - interval->ranges.front().begin, interval);
  });
  drawing.keep_first(intervals, most_intervals, "intervals");
  std::ranges::sort(intervals, {}, [](const Interval* interval) {
    return std::pair(interval->ranges.front().begin, interval);
  });
}

// One virtual register's column of the chart. A cell names the register or slot if the value has
// just moved there, or at a use or a safepoint. Otherwise it only continues the line.
class IntervalBar {
 public:
  IntervalBar(const ShownFunction& shown, const InstructionPoints& points, const Interval& interval)
      : points_(points),
        interval_(interval),
        origin_(shown.compiled.allocated.virtuals[interval.value].origin),
        look_(shown.look(shown.compiled.allocated.virtuals[interval.value])),
        slot_(slot_of(shown, interval)) {}

  Cell heading() const {
    return code(marked(name(interval_.value), look_)).centered().about(origin_).sized(38);
  }
  Cell subheading(const ShownFunction& shown) const {
    return code(shown.original_name(origin_), Look::Muted).centered().about(origin_).within(12);
  }

  Cell variable(const ShownFunction& shown) const {
    return code(shown.variable(origin_)).centered().about(origin_).within(12);
  }

  Cell above(const LineInBlock& first) {
    const Point point = points_of(points_, first).begin;
    place_.clear();
    return is_live(interval_, point) ? cell(point, /*is_notable=*/false)
                                     : gap(0).filled(Look::Heading);
  }

  Cell at(const LineInBlock& line) {
    const LiveRange range = points_of(points_, line);
    if (!is_live(interval_, range)) {
      place_.clear();
      return gap(0).filled(line.code->look);
    }
    const Point reads = range.begin;
    const Point writes = range.begin + 1;
    const bool is_safepoint = line.code->look == Look::Safepoint;
    const bool is_used = std::ranges::any_of(
        interval_.uses, [&](Point use) { return use == reads || use == writes; });
    // A cell usually says where the value is after the instruction. But if the instruction is the
    // last to read it from a register, that register is of more interest, except at a safepoint,
    // where what matters is where the value waits during the call.
    const bool leaves_register = register_at(interval_, reads) != machine::no_register &&
                                 register_at(interval_, writes) == machine::no_register;
    const bool shows_after = is_live(interval_, writes) && (!leaves_register || is_safepoint);
    return cell(shows_after ? writes : reads, is_safepoint || is_used);
  }

 private:
  Cell cell(Point point, bool is_notable) {
    const machine::Register reg = register_at(interval_, point);
    const bool is_in_slot = reg == machine::no_register;
    const std::string place = is_in_slot ? slot_ : std::string(machine::name(reg));
    const bool is_named = std::exchange(place_, place) != place || is_notable;
    const std::string_view unnamed = is_in_slot ? ":" : "│";
    const Look fill = look_ == Look::Plain ? Look::Heading : look_;
    return code(is_named ? Piece{place} : Piece{std::string(unnamed), Look::Muted})
        .filled(is_in_slot ? Look::Muted : fill)
        .centered()
        .about(origin_);
  }

  const InstructionPoints& points_;
  const Interval& interval_;
  ir::ValueId origin_;
  Look look_;
  std::string slot_;
  std::string place_;  // In the row above.
};

// `rbx 3-9, slot1 10-14`
std::string describe(const ShownFunction& shown, const Interval& interval) {
  std::string places;
  const auto add = [&](std::string_view place, Point begin, Point end) {
    if (begin < end) append(places, fmt::format("{} {}-{}", place, begin, end - 1));
  };
  const std::string slot = slot_of(shown, interval);
  auto stay = interval.stays.begin();
  for (const LiveRange& range : interval.ranges) {
    // A stay is a stretch in one register, and between stays the value is in its slot. A stay may
    // span a hole between two live ranges, and is then printed once for each.
    Point point = range.begin;
    for (; stay != interval.stays.end() && stay->range.begin < range.end; ++stay) {
      if (stay->range.end <= point) continue;
      add(slot, point, stay->range.begin);
      add(machine::name(stay->reg), std::max(point, stay->range.begin),
          std::min(stay->range.end, range.end));
      point = stay->range.end;
      if (point > range.end) break;
    }
    add(slot, point, range.end);
  }
  return places;
}

}  // namespace

InstructionPoints::InstructionPoints(const CompiledFunction& compiled)
    : starts_(compiled.selected.blocks.size()) {
  regalloc::Point point = 0;
  for (const machine::BlockId block : compiled.allocation.order) {
    starts_[block] = point;
    point += points_per_instruction * compiled.selected.instructions(block).size();
  }
}

bool is_live(const regalloc::Interval& interval, regalloc::Point point) {
  return is_live(interval, {point, point + 1});
}

bool is_live(const regalloc::Interval& interval, regalloc::LiveRange range) {
  return std::ranges::any_of(interval.ranges,
                             [&](regalloc::LiveRange live) { return overlap(live, range); });
}

machine::Register register_at(const regalloc::Interval& interval, regalloc::Point point) {
  for (const regalloc::Stay& stay : interval.stays) {
    if (overlap(stay.range, {point, point + 1})) return stay.reg;
  }
  return machine::no_register;
}

void draw_intervals(const ShownFunction& shown, Drawing& drawing) {
  const std::vector<CodeBlock> blocks = blocks_in_order(shown);
  const std::vector<LineInBlock> all = lines_of(blocks);
  if (all.empty()) return drawing.say(no_such_block);
  const std::span<const LineInBlock> lines = drawing.page_of(all, most_chart_lines, "instructions");

  const InstructionPoints points(shown.compiled);
  std::vector<const Interval*> intervals = intervals_in(shown, points, lines);
  if (intervals.empty()) drawing.note("No virtual register is live here.");
  keep_what_fits(shown, intervals, drawing);
  std::vector<IntervalBar> bars;
  bars.reserve(intervals.size());
  for (const Interval* interval : intervals) bars.emplace_back(shown, points, *interval);

  Grid chart;
  add_chart_heading(chart, bars, [](const IntervalBar& bar) { return bar.heading(); });
  add_chart_heading(chart, bars, [&](const IntervalBar& bar) { return bar.subheading(shown); });
  if (!shown.module.source->debug_info().empty()) {
    add_chart_heading(chart, bars, [&](const IntervalBar& bar) { return bar.variable(shown); });
    add_line_key(shown, drawing);
  }
  add_chart_lines(chart, shown, lines, /*line_length=*/46, bars);
  drawing.add(chart);
  drawing.add_key(code("│", Look::Muted).filled(Look::Heading).sized(20), "in a register");
  drawing.add_key(code(":", Look::Muted).filled(Look::Muted).sized(20), "in its slot");
}

void list_intervals(const ShownFunction& shown, Listing& listing) {
  const std::vector<CodeBlock> blocks = blocks_in_order(shown);
  const std::vector<LineInBlock> lines = lines_of(blocks);
  if (lines.empty()) return listing.say(no_such_block);

  const InstructionPoints points(shown.compiled);
  listing.add("; an instruction reads its sources at its even point, and writes at the next");
  for (const LineInBlock& line : lines) {
    if (line.index() == 0) listing.add(plain(line.block->heading) + ":");
    const std::string text =
        fmt::format("{:6}  {}", points_of(points, line).begin, plain(line.code->text));
    listing.add(with_source_line(shown, text, line.code->value), values_of(*line.code));
  }
  listing.add("");
  for (const Interval* interval : intervals_in(shown, points, lines)) {
    const machine::Virtual& value = shown.compiled.allocated.virtuals[interval->value];
    std::string label = marked(name(interval->value), shown.look(value)).text;
    append(label, shown.label(value.origin), " ");
    listing.add(fmt::format("{}: {}", label, describe(shown, *interval)), {value.origin});
  }
}

}  // namespace rootwalk::viz
