// The `intervals` stage: a bar for each virtual register, running down beside the machine code and
// saying where the value is kept.

#include <fmt/core.h>

#include <algorithm>
#include <tuple>
#include <utility>

#include "viz/code.h"
#include "viz/views/views.h"
#include "viz/words.h"

namespace rootwalk::viz {
namespace {

using regalloc::Interval;
using regalloc::Point;

// The code in the allocator's order, and the point at which each block starts.
struct Timeline {
  explicit Timeline(const Subject& subject) {
    const machine::Function& function = subject.compiled.selected;
    starts.resize(function.blocks.size());
    Point point = 0;
    for (const machine::BlockId block : subject.compiled.allocation.order) {
      starts[block] = point;
      point += 2 * function.instructions(block).size();
      if (!subject.shows(function.blocks[block].origin)) continue;
      blocks.push_back(machine_block(subject, function, block));
    }
  }

  // Where the instruction reads its sources.
  Point point_of(const Place& place) const {
    return starts[machine::BlockId{place.block->number}] + 2 * place.index();
  }

  std::vector<CodeBlock> blocks;
  Table<machine::BlockId, Point> starts;
};

bool overlaps(regalloc::LiveRange range, Point begin, Point end) {
  return range.begin < end && begin < range.end;
}

bool is_live(const Interval& interval, Point begin, Point end) {
  return std::ranges::any_of(interval.ranges,
                             [&](const auto& range) { return overlaps(range, begin, end); });
}

// None if it is in its slot.
machine::Register register_at(const Interval& interval, Point point) {
  const auto stay = std::ranges::find_if(
      interval.stays, [&](const auto& next) { return overlaps(next.range, point, point + 1); });
  return stay == interval.stays.end() ? machine::Register::None : stay->reg;
}

std::string slot_of(const Subject& subject, const Interval& interval) {
  const machine::SlotId slot = subject.compiled.allocated.virtuals[interval.value].slot;
  return slot ? name(slot) : "slot";
}

// If they don't all fit, references come first, and then the longest.
std::vector<const Interval*> choose_intervals(const Subject& subject, Point begin, Point end,
                                              Drawing& drawing) {
  std::vector<const Interval*> intervals;
  for (const Interval& interval : subject.compiled.allocation.intervals) {
    if (is_live(interval, begin, end)) intervals.push_back(&interval);
  }
  std::ranges::sort(intervals, std::greater{}, [&](const Interval* interval) {
    return std::tuple(subject.compiled.allocated.virtuals[interval->value].is_reference,
                      interval->ranges.back().end - interval->ranges.front().begin, interval);
  });
  drawing.keep_first(intervals, 14, "intervals");
  std::ranges::sort(intervals, {}, [](const Interval* interval) {
    return std::pair(interval->ranges.front().begin, interval);
  });
  return intervals;
}

// One bar. It names the place where that changes, at each use, and at each safepoint.
class Bar {
 public:
  Bar(const Subject& subject, const Interval& interval)
      : interval_(interval),
        origin_(subject.compiled.allocated.virtuals[interval.value].origin),
        look_(subject.look(subject.compiled.allocated.virtuals[interval.value])),
        slot_(slot_of(subject, interval)) {}

  Cell heading() const {
    return code(Text{marked(name(interval_.value), look_)}).centered().about(origin_).sized(38);
  }
  Cell subheading(const Subject& subject) const {
    return code(subject.source_name(origin_), Look::Muted).centered().about(origin_).within(12);
  }

  Cell at_start(Point point) {
    place_.clear();
    return is_live(interval_, point, point + 1) ? cell(point, false) : gap(0).filled(Look::Heading);
  }

  Cell at(Point point, Look background) {
    if (!is_live(interval_, point, point + 2)) {
      place_.clear();
      return gap(0).filled(background);
    }
    const auto is_here = [&](Point use) { return use / 2 == point / 2; };
    const bool is_notable =
        background == Look::Safepoint || std::ranges::any_of(interval_.uses, is_here);
    const bool outlasts = is_live(interval_, point + 1, point + 2);
    const bool leaves_register = register_at(interval_, point) != machine::Register::None &&
                                 register_at(interval_, point + 1) == machine::Register::None;
    const bool shows_after = outlasts && (!leaves_register || background == Look::Safepoint);
    return cell(shows_after ? point + 1 : point, is_notable);
  }

 private:
  Cell cell(Point point, bool is_notable) {
    const machine::Register reg = register_at(interval_, point);
    const bool is_in_slot = reg == machine::Register::None;
    const std::string place = is_in_slot ? slot_ : std::string(machine::name(reg));
    const bool is_named = std::exchange(place_, place) != place || is_notable;
    const std::string text = is_named ? place : is_in_slot ? ":" : "│";
    const Look fill = look_ == Look::Plain ? Look::Heading : look_;
    return code(text, is_named ? Look::Plain : Look::Muted)
        .filled(is_in_slot ? Look::Muted : fill)
        .centered()
        .about(origin_);
  }

  const Interval& interval_;
  ir::ValueId origin_;
  Look look_;
  std::string slot_;
  std::string place_;  // In the row above.
};

std::string describe(const Subject& subject, const Interval& interval) {
  std::string places;
  const auto add = [&](std::string_view place, Point begin, Point end) {
    if (begin < end) append(places, fmt::format("{} {}-{}", place, begin, end - 1));
  };
  auto stay = interval.stays.begin();
  for (const regalloc::LiveRange& range : interval.ranges) {
    for (Point point = range.begin; point < range.end;) {
      while (stay != interval.stays.end() && stay->range.end <= point) ++stay;
      const bool has_stay = stay != interval.stays.end();
      const bool is_in_register = has_stay && stay->range.begin <= point;
      const Point next = is_in_register ? stay->range.end
                         : has_stay     ? stay->range.begin
                                        : range.end;
      add(is_in_register ? std::string(machine::name(stay->reg)) : slot_of(subject, interval),
          point, std::min(next, range.end));
      point = next;
    }
  }
  return places;
}

}  // namespace

void draw_intervals(const Subject& subject, Drawing& drawing) {
  const Timeline timeline(subject);
  const std::vector<Place> all = places_of(timeline.blocks);
  if (all.empty()) return drawing.say(std::string(no_such_block));
  const std::span<const Place> places = drawing.page_of(all, 32, "instructions");

  std::vector<Bar> bars;
  for (const Interval* interval : choose_intervals(subject, timeline.point_of(places.front()),
                                                   timeline.point_of(places.back()) + 2, drawing)) {
    bars.emplace_back(subject, *interval);
  }
  if (bars.empty()) drawing.note("No virtual register is live here.");

  Grid grid;
  add_chart_row(grid, {gap(0).across(code_columns)}, bars, [](Bar& bar) { return bar.heading(); });
  add_chart_row(grid, {gap(0).across(code_columns)}, bars,
                [&](Bar& bar) { return bar.subheading(subject); });
  for (const Place& place : places) {
    const Point point = timeline.point_of(place);
    if (place.index() == 0 || &place == &places.front()) {
      add_chart_row(grid, {heading_of(place)}, bars, [&](Bar& bar) { return bar.at_start(point); });
    }
    add_chart_row(grid, row_of(subject, *place.line, 46, 1), bars,
                  [&](Bar& bar) { return bar.at(point, place.line->look); });
  }
  drawing.add(grid);
  drawing.explain(code("│", Look::Muted).filled(Look::Heading).sized(20), "in a register");
  drawing.explain(code(":", Look::Muted).filled(Look::Muted).sized(20), "in its slot");
}

void list_intervals(const Subject& subject, Listing& listing) {
  const Timeline timeline(subject);
  const std::vector<Place> places = places_of(timeline.blocks);
  if (places.empty()) return listing.say(no_such_block);
  listing.add("; an instruction reads its sources at its even point, and writes at the next");
  for (const Place& place : places) {
    if (place.index() == 0) listing.add(plain(place.block->heading) + ":");
    listing.add(fmt::format("{:6}  {}", timeline.point_of(place), plain(place.line->text)),
                values_of(*place.line));
  }
  listing.add("");
  for (const Interval& interval : subject.compiled.allocation.intervals) {
    if (!is_live(interval, timeline.point_of(places.front()),
                 timeline.point_of(places.back()) + 2)) {
      continue;
    }
    const machine::Virtual& value = subject.compiled.allocated.virtuals[interval.value];
    std::string title = marked(name(interval.value), subject.look(value)).text;
    append(title, subject.source_name(value.origin), " ");
    listing.add(fmt::format("{}: {}", title, describe(subject, interval)), {value.origin});
  }
}

}  // namespace rootwalk::viz
