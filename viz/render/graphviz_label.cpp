#include "viz/render/graphviz_label.h"

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "ir/prose.h"
#include "viz/text/printable.h"

namespace rootwalk::viz {
namespace {

// One character of a cell's text.
struct Glyph {
  std::string character;
  Look look = Look::Plain;
};

// As many as the cell could show, and one more to tell that the text is too long.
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

std::string markup_of(const Piece& piece, Font font) {
  // SVG drops the spaces at a piece's start, which would shift it.
  const std::size_t spaces = std::min(piece.text.find_first_not_of(' '), piece.text.size());
  std::string text;
  for (std::size_t i = 0; i < spaces; ++i) text += "&#160;";
  text += escaped(std::string_view(piece.text).substr(spaces));

  if (piece.look == Look::Derived) text = "<i>" + text + "</i>";
  if (is_bold(piece.look) || font == Font::Title) text = "<b>" + text + "</b>";
  constexpr std::string_view faces[] = {"", R"( face="Helvetica")",
                                        R"( face="Helvetica" point-size="18")"};
  return fmt::format(R"(<font color="{}"{}>{}</font>)", style_of(piece.look).ink,
                     faces[static_cast<std::size_t>(font)], text);
}

std::string markup_of(const ShownFunction& shown, const Cell& cell, Looks& used) {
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
  markup += link_of(shown, cell.value) + ">";

  used.set(static_cast<std::size_t>(cell.fill));
  const std::vector<Text> lines = wrap(cell);
  for (const Text& line : lines) {
    if (&line != &lines.front()) markup += "<br/>";
    for (const Piece& piece : line) {
      markup += markup_of(piece, cell.font);
      used.set(static_cast<std::size_t>(piece.look));
    }
  }
  // Graphviz sets text of one plain piece on a lower baseline than any other.
  const bool is_one_plain_piece =
      lines.size() == 1 && lines[0].size() == 1 && !is_bold(lines[0][0].look);
  if (is_one_plain_piece) markup += R"(<font point-size="1"> </font>)";
  return markup + "</td>";
}

}  // namespace

std::string label_of(const ShownFunction& shown, const Grid& grid, Looks& used) {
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

std::string link_of(const ShownFunction& shown, ir::ValueId value) {
  const ir::ValueId source = shown.source(value);
  if (!source) return "";
  return fmt::format(R"( href="#v{}" tooltip="line {}")", source.index, shown.line(value));
}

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

}  // namespace rootwalk::viz
