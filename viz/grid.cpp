#include "viz/grid.h"

#include <fmt/core.h>

#include "viz/escape.h"

namespace rootwalk::viz {
namespace {

// One character of a cell's text.
struct Glyph {
  std::string character;
  Look look = Look::Plain;
};

// No more than the cell could show, and one over.
std::vector<Glyph> glyphs_of(const Cell& cell) {
  const std::size_t most = cell.line_length * cell.line_count + 1;
  std::vector<Glyph> glyphs;
  for (const Run& run : cell.text) {
    if (glyphs.size() > most) break;
    for (const char byte : shortened(run.text, most + 1)) {
      if (!continues_character(byte)) glyphs.push_back({"", run.look});
      glyphs.back().character += byte;
    }
  }
  return glyphs;
}

// Breaks the cell's text at spaces, and cuts it where its last line is full.
std::vector<Text> wrap(const Cell& cell) {
  const std::vector<Glyph> glyphs = glyphs_of(cell);
  const bool is_indented = cell.font == Font::Code && cell.align == Align::Left;
  std::vector<Text> lines;
  for (std::span rest = glyphs; !rest.empty() && lines.size() < cell.line_count;) {
    const std::size_t indent = is_indented && !lines.empty() ? 4 : 0;
    const std::size_t room = cell.line_length - indent;
    const bool is_cut = rest.size() > room && lines.size() + 1 == cell.line_count;
    std::size_t length = std::min(rest.size(), is_cut ? room - 1 : room);
    if (!is_cut && length < rest.size()) {
      std::size_t space = length;
      while (space > 0 && rest[space - 1].character != " ") --space;
      if (space > 0) length = space;
    }
    Text& line = lines.emplace_back();
    add_run(line, std::string(indent, ' '), Look::Plain);
    for (const Glyph& glyph : rest.first(length)) add_run(line, glyph.character, glyph.look);
    if (is_cut) add_run(line, "…", Look::Plain);
    rest = rest.subspan(length);
  }
  return lines;
}

std::string markup_of(const Run& run, Font font) {
  // SVG drops the spaces at a run's start, which would shift it.
  const std::size_t spaces = std::min(run.text.find_first_not_of(' '), run.text.size());
  std::string text;
  for (std::size_t i = 0; i < spaces; ++i) text += "&#160;";
  text += escaped(std::string_view(run.text).substr(spaces));

  if (run.look == Look::Derived) text = "<i>" + text + "</i>";
  if (run.look > Look::Muted || font == Font::Title) text = "<b>" + text + "</b>";
  constexpr std::string_view faces[] = {"", R"( face="Helvetica")",
                                        R"( face="Helvetica" point-size="18")"};
  return fmt::format(R"(<font color="{}"{}>{}</font>)", style_of(run.look).ink,
                     faces[static_cast<std::size_t>(font)], text);
}

std::string markup_of(const Subject& subject, const Cell& cell, Looks& used) {
  constexpr std::string_view aligns[] = {"left", "center", "right"};
  std::string markup =
      fmt::format(R"(<td align="{0}" balign="{0}")", aligns[static_cast<std::size_t>(cell.align)]);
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
  markup += link_of(subject, cell.value) + ">";

  used.set(static_cast<std::size_t>(cell.fill));
  const std::vector<Text> lines = wrap(cell);
  for (const Text& line : lines) {
    if (&line != &lines.front()) markup += "<br/>";
    for (const Run& run : line) {
      markup += markup_of(run, cell.font);
      used.set(static_cast<std::size_t>(run.look));
    }
  }
  // Graphviz sets text of one plain run on a lower baseline than any other.
  const bool is_one_plain_run =
      lines.size() == 1 && lines[0].size() == 1 && lines[0][0].look <= Look::Muted;
  if (is_one_plain_run) markup += R"(<font point-size="1"> </font>)";
  return markup + "</td>";
}

}  // namespace

void add_run(Text& text, std::string_view more, Look look) {
  if (more.empty()) return;
  if (text.empty() || text.back().look != look) text.push_back({"", look});
  text.back().text += more;
}

std::string plain(const Text& text) {
  std::string result;
  for (const Run& run : text) result += run.text;
  return result;
}

Run marked(const std::string& name, Look look) {
  const std::string_view mark = style_of(look).mark;
  return {mark.empty() ? name : fmt::format("{} {}", mark, name), look};
}

std::string label_of(const Subject& subject, const Grid& grid, Looks& used) {
  std::string markup = fmt::format(
      R"(<<table border="{}" color="{}" cellborder="0" cellspacing="0" cellpadding="{}">)",
      grid.has_border ? 1 : 0, style_of(grid.border).line, grid.padding);
  for (const Row& row : grid.rows) {
    markup += "\n    <tr>";
    for (const Cell& cell : row) markup += markup_of(subject, cell, used);
    markup += "</tr>";
  }
  return markup + "</table>>";
}

std::string link_of(const Subject& subject, ir::ValueId value) {
  const ir::ValueId source = subject.source(value);
  if (!source) return "";
  return fmt::format(R"( href="#v{}" tooltip="line {}")", source.index, subject.line(value));
}

}  // namespace rootwalk::viz
