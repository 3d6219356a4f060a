// A grid becomes one of Graphviz's HTML-like labels, `<table>...</table>`, on a node with no shape
// of its own. Graphviz neither wraps text nor cuts it, so that is done here.

#include "viz/render.h"

#include <fmt/core.h>

#include <algorithm>

#include "ir/containers.h"
#include "ir/prose.h"

namespace rootwalk::viz {
namespace {

// One character of a cell's text.
struct Glyph {
  std::string character;
  Look look = Look::Plain;
};

// The cell's characters. Of a long text, only enough to tell that it doesn't fit.
std::vector<Glyph> glyphs_of(const Cell& cell) {
  const std::size_t most = cell.line_length * cell.line_count + 1;
  std::vector<Glyph> glyphs;
  for (const Piece& piece : cell.text) {
    if (glyphs.size() > most) break;
    for (const char byte : shortened(piece.text, most + 1)) {
      if (!continues_character(byte)) glyphs.push_back({"", piece.look});
      glyphs.back().character += byte;
    }
  }
  return glyphs;
}

// Breaks the cell's text at spaces, and cuts it where its last line is full.
std::vector<Text> wrap(const Cell& cell) {
  const std::vector<Glyph> glyphs = glyphs_of(cell);
  constexpr std::size_t hanging_indent = 4;
  const bool is_indented = cell.font == Font::Code && cell.align == Align::Left;
  std::vector<Text> lines;
  for (std::span rest = glyphs; !rest.empty() && lines.size() < cell.line_count;) {
    const std::size_t indent = is_indented && !lines.empty() ? hanging_indent : 0;
    const std::size_t room = cell.line_length - indent;
    const bool is_cut = rest.size() > room && lines.size() + 1 == cell.line_count;
    std::size_t length = std::min(rest.size(), is_cut ? room - 1 : room);
    if (!is_cut && length < rest.size()) {
      std::size_t space = length;
      while (space > 0 && rest[space - 1].character != " ") --space;
      if (space > 0) length = space;
    }
    Text& line = lines.emplace_back();
    add_piece(line, std::string(indent, ' '), Look::Plain);
    for (const Glyph& glyph : rest.first(length)) add_piece(line, glyph.character, glyph.look);
    if (is_cut) add_piece(line, "…", Look::Plain);
    rest = rest.subspan(length);
  }
  return lines;
}

std::string_view attributes_of(Font font) {
  switch (font) {
    case Font::Code: return "";
    case Font::Prose: return R"( face="Helvetica")";
    case Font::Title: return R"( face="Helvetica" point-size="18")";
  }
  return {};
}

std::string_view name_of(Align align) {
  switch (align) {
    case Align::Left: return "left";
    case Align::Center: return "center";
    case Align::Right: return "right";
  }
  return {};
}

// The attributes, each after a space, that tie a cell or an edge to the value's source.
std::string link_of(const ShownFunction& shown, ir::ValueId value) {
  const ir::ValueId source = shown.source(value);
  if (!source) return "";
  // Graphviz copies a tooltip to the SVG without escaping all of it, so it takes no odd file name.
  std::string where = shortened(shown.where(value), 80);
  if (where.empty() || escaped(where) != where) where = fmt::format("line {}", shown.line(value));
  return fmt::format(R"( href="#v{}" tooltip="{}")", source.index, where);
}

std::string markup_of(const Piece& piece, Font font) {
  // SVG drops the spaces at a piece's start, which would shift it.
  const std::size_t spaces = std::min(piece.text.find_first_not_of(' '), piece.text.size());
  std::string text;
  for (std::size_t i = 0; i < spaces; ++i) text += "&#160;";
  text += escaped(std::string_view(piece.text).substr(spaces));

  if (piece.look == Look::Derived) text = "<i>" + text + "</i>";
  if (is_bold(piece.look) || font == Font::Title) text = "<b>" + text + "</b>";
  return fmt::format(R"(<font color="{}"{}>{}</font>)", style_of(piece.look).ink,
                     attributes_of(font), text);
}

std::string markup_of(const ShownFunction& shown, const Cell& cell, std::set<Look>& used) {
  std::string markup = fmt::format(R"(<td align="{0}" balign="{0}")", name_of(cell.align));
  const auto add = [&](bool wanted, std::string_view name, const auto& value) {
    if (wanted) markup += fmt::format(R"( {}="{}")", name, value);
  };
  add(cell.fill != Look::Plain, "bgcolor", style_of(cell.fill).fill);
  add(cell.has_border, "border", 1);
  add(cell.has_border, "color", style_of(cell.fill).line);
  add(!cell.port.empty(), "port", cell.port);
  add(cell.columns > 1, "colspan", cell.columns);
  add(cell.rows > 1, "rowspan", cell.rows);
  add(cell.width > 0, "width", cell.width);
  add(cell.height > 0, "height", cell.height);
  markup += link_of(shown, cell.value) + ">";

  used.insert(cell.fill);
  const std::vector<Text> lines = wrap(cell);
  for (const Text& line : lines) {
    if (&line != &lines.front()) markup += "<br/>";
    for (const Piece& piece : line) {
      markup += markup_of(piece, cell.font);
      used.insert(piece.look);
    }
  }
  // Graphviz sets a cell with one plain piece of text lower than its neighbours. A second piece,
  // too small to see, lines it up.
  const bool is_one_plain_piece =
      lines.size() == 1 && lines[0].size() == 1 && !is_bold(lines[0][0].look);
  if (is_one_plain_piece) markup += R"(<font point-size="1"> </font>)";
  return markup + "</td>";
}

// Adds the looks that the grid shows to `used`.
std::string label_of(const ShownFunction& shown, const Grid& grid, std::set<Look>& used) {
  std::string markup = fmt::format(
      R"(<<table border="{}" color="{}" cellborder="0" cellspacing="0" cellpadding="{}">)",
      grid.has_border ? 1 : 0, style_of(grid.border).line, grid.padding);
  for (const Row& row : grid.rows) {
    markup += "\n    <tr>";
    for (const Cell& cell : row) markup += markup_of(shown, cell, used);
    markup += "</tr>";
  }
  return markup + "</table>>";
}

constexpr std::uint32_t caption_length = 130;

struct Pen {
  std::string_view attributes;
  std::string_view sample;  // For the legend.
};

Pen pen_of(Stroke stroke) {
  switch (stroke) {
    case Stroke::Solid: return {"", "───"};
    case Stroke::Dashed: return {" style=dashed", "- - -"};
    case Stroke::Thick: return {" penwidth=2.5", "▬▬▬"};
    case Stroke::Double: return {"", "═══"};  // Its colour is three stripes.
    case Stroke::Invisible: return {" style=invis", ""};
  }
  return {};
}

std::string name_of(const End& end) {
  return fmt::format("n{}{}{}", end.node.index, end.port.empty() ? "" : ":", end.port);
}

}  // namespace

std::string escaped(std::string_view text) {
  std::string result;
  for (const char byte : printable(text)) {
    switch (byte) {
      case '&': result += "&amp;"; break;
      case '<': result += "&lt;"; break;
      case '>': result += "&gt;"; break;
      case '"': result += "&quot;"; break;
      case ']': result += "&#93;"; break;
      case '\\': result += "\\\\"; break;  // Or else `\N` would become the node's name.
      default: result += byte;
    }
  }
  return result;
}

void Drawing::lead_down(double distance) { layout_ = fmt::format("ranksep={}", distance); }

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
  body_ += fmt::format(R"(  {} -> {} [color="{}" weight={}{}{})", name_of(arrow.from),
                       name_of(arrow.to), color, arrow.weight, pen_of(arrow.stroke).attributes,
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
  add_key(code(std::string(pen_of(stroke).sample), look), std::move(meaning));
}

void Drawing::add_call_key(ir::ValueId safepoint) {
  keys_.push_back(
      {code(shown_.safepoint_mark(safepoint), Look::Safepoint).centered().about(safepoint),
       prose(shown_.callee_and_line(safepoint)).within(48, 2)});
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
  // Pages are about equally long: 33 things at 32 a page make 16 and 17, not 32 and 1.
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
  is_partial_ = true;
  std::string text = fmt::format("Left out: {} more {}.", count, noun);
  // The explorer knows the input and the options, and adds the whole command.
  if (shown_.focus.has_caption) {
    text +=
        fmt::format(" With the same input, options and function, `show --stage={}` lists them all.",
                    caption_.stage);
  }
  note(std::move(text));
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
  for (const Look look : palette.keys()) {
    const Style& style = style_of(look);
    if (!used_.contains(look) || style.mark.empty()) continue;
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

// Graphviz gives a graph only one label, and the caption takes it. So the legend is the label of a
// cluster that holds everything.
Picture Drawing::finish() {
  choose_page(page_count_);  // A picture that has no pages must refuse a second one too.
  std::set<Look> unused;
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
  return {dot, page_count_, notes_, is_partial_};
}

void Listing::add(std::string_view text, const std::vector<ir::ValueId>& values) {
  std::vector<ir::ValueId> sources;
  for (const ir::ValueId value : values) {
    if (const ir::ValueId source = shown_.source(value)) sources.push_back(source);
  }
  if (!sources.empty()) {
    const ir::ValueId first = sources.front();
    std::erase(sources, first);
    sort_unique(sources);
    sources.insert(sources.begin(), first);
  }
  lines_.push_back({printable(text), std::move(sources)});
}

void Listing::add_heading(std::string_view text, const std::vector<ir::ValueId>& values) {
  if (!lines_.empty()) add("");
  add(text, values);
}

}  // namespace rootwalk::viz
