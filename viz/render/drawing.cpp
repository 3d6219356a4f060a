#include "viz/render/drawing.h"

#include <fmt/core.h>

#include <algorithm>

#include "viz/text/printable.h"

namespace rootwalk::viz {
namespace {

constexpr std::uint32_t caption_length = 130;

struct Pen {
  std::string_view attributes;
  std::string_view sample;  // For the legend.
};

// In the order of Stroke.
constexpr Pen pens[] = {
    {"", "───"}, {" style=dashed", "- - -"}, {" style=dotted", "·····"}, {" penwidth=2.5", "▬▬▬"},
    {"", "═══"}, {" style=invis", ""},
};

std::string name_of(const End& end) {
  return fmt::format("n{}{}{}", end.node.index, end.port.empty() ? "" : ":", end.port);
}

}  // namespace

void Drawing::lead_right(double distance) {
  layout_ = fmt::format("rankdir=LR ranksep={}", distance);
}

NodeId Drawing::add(const Grid& grid) {
  body_ += fmt::format("  n{} [label={}]\n", node_count_, label_of(shown_, grid, used_));
  return NodeId{node_count_++};
}

void Drawing::add(const Arrow& arrow) {
  const Style& style = style_of(arrow.look);
  const std::string color = arrow.stroke == Stroke::Double
                                ? fmt::format("{0}:{1}:{0}", style.line, paper)
                                : std::string(style.line);
  body_ +=
      fmt::format(R"(  {} -> {} [color="{}" weight={}{}{})", name_of(arrow.from), name_of(arrow.to),
                  color, arrow.weight, pens[static_cast<std::size_t>(arrow.stroke)].attributes,
                  link_of(shown_, arrow.value));
  if (arrow.points_back) body_ += " dir=back";
  if (!arrow.label.empty()) {
    body_ += fmt::format(R"( fontcolor="{}" label=<&#160;{}&#160;>)", style.ink,
                         escaped(shortened(arrow.label, 24)));
  }
  body_ += "]\n";
}

void Drawing::say(std::string_view message) {
  add(Grid{.rows = {{prose(std::string(message)).filled(Look::Muted).within(90, 4)}},
           .border = Look::Muted,
           .padding = 14});
}

void Drawing::note(std::string text) { notes_.push_back(std::move(text)); }

void Drawing::add_key(Cell sample, std::string meaning) {
  const auto says_the_same = [&](const Key& key) { return plain(key.meaning.text) == meaning; };
  if (std::ranges::any_of(keys_, says_the_same)) return;
  keys_.push_back({std::move(sample).centered(), prose(std::move(meaning))});
}

void Drawing::add_key(Stroke stroke, Look look, std::string meaning) {
  add_key(code(std::string(pens[static_cast<std::size_t>(stroke)].sample), look),
          std::move(meaning));
}

void Drawing::add_call_key(ir::ValueId safepoint) {
  keys_.push_back(
      {code(shown_.safepoint_mark(safepoint), Look::Safepoint).centered().about(safepoint),
       prose(shown_.callee_and_line(safepoint)).within(32)});
}

std::uint32_t Drawing::choose_page(std::size_t count) {
  page_count_ = std::max<std::size_t>(count, 1);
  const std::uint32_t page = shown_.focus.page;
  if (page < 1 || page > page_count_) {
    throw Error(fmt::format("the {} picture of {} has no page {}; its last is page {}",
                            caption_.stage, shown_.name(), page, page_count_));
  }
  return page - 1;
}

Range Drawing::choose_range(std::size_t count, std::size_t most, std::string_view noun) {
  const std::uint32_t page = choose_page((count + most - 1) / most);
  // Pages are of even length, so that the last is no stub.
  const auto first = static_cast<std::uint32_t>(count * page / page_count_);
  const auto end = static_cast<std::uint32_t>(count * (page + 1) / page_count_);
  if (page_count_ > 1) {
    note_page(fmt::format("Showing {} {} to {} of {}", noun, first + 1, end, count));
  }
  return {first, end - first};
}

void Drawing::note_page(const std::string& contents) {
  if (page_count_ == 1 || !shown_.focus.has_caption) return note(contents + ".");
  note(fmt::format("{}. This is page {} of {}: --page=N shows another{}.", contents,
                   shown_.focus.page, page_count_,
                   shown_.focus.block ? "" : ", and --block=NAME one block"));
}

void Drawing::left_out(std::size_t count, std::string_view noun) {
  note(fmt::format("Left out: {} more {}. `rootwalk show --stage={}` lists them all.", count, noun,
                   caption_.stage));
}

Grid Drawing::caption() const {
  std::string heading = fmt::format("{}: {}", caption_.title, shortened(shown_.name(), 40));
  if (shown_.focus.block) heading += ", block " + shown_.name(shown_.focus.block);
  Grid grid{.has_border = false};
  grid.rows.push_back({title(heading).within(90)});
  grid.rows.push_back({prose(std::string(caption_.description)).within(caption_length, 2)});
  for (const std::string& text : notes_) {
    grid.rows.push_back({prose(text, Look::Muted).within(caption_length, 3)});
  }
  for (Row& row : grid.rows) row[0].align = Align::Center;
  return grid;
}

Grid Drawing::legend() const {
  std::vector<Key> keys;
  for (std::size_t index = 0; index < palette.size(); ++index) {
    const Style& style = palette[index];
    const auto look = static_cast<Look>(index);
    if (!used_[index] || style.mark.empty()) continue;
    keys.push_back({code(std::string(style.mark), look).filled(look).centered().sized(20),
                    prose(std::string(style.meaning))});
  }
  keys.insert(keys.end(), keys_.begin(), keys_.end());

  // The rows are made about equally long.
  constexpr std::size_t most_in_a_row = 5;
  const std::size_t rows = keys.size() / (most_in_a_row + 1) + 1;
  const std::size_t keys_in_a_row = (keys.size() + rows - 1) / rows;
  Grid grid{.rows = {{gap(0, 12)}}, .has_border = false};
  for (std::size_t index = 0; index < keys.size(); ++index) {
    if (index % keys_in_a_row == 0) grid.rows.emplace_back();
    grid.rows.back().insert(grid.rows.back().end(),
                            {keys[index].sample, keys[index].meaning, gap(10)});
  }
  return grid;
}

// A graph has one label, so the legend is that of a cluster around everything.
Picture Drawing::finish() {
  choose_page(page_count_);  // A picture that has no pages must refuse a second one too.
  Looks unused;
  const std::string dot = fmt::format(
      R"(digraph "{}" {{
  graph [{} nodesep=0.25 pad=0.2 bgcolor="{}" fontname=Courier fontsize=10 tooltip=" "]
  node [shape=plain fontname=Courier fontsize=10 tooltip=" "]
  edge [fontname=Helvetica fontsize=10 arrowsize=0.7 penwidth=1.2]
  labelloc=t label={}
  subgraph cluster {{
  peripheries=0 labelloc=b label={}
{}  }}
}}
)",
      caption_.stage, layout_, paper,
      shown_.focus.has_caption ? label_of(shown_, caption(), unused) : R"("")",
      label_of(shown_, legend(), unused), body_);
  return {dot, page_count_, notes_};
}

}  // namespace rootwalk::viz
