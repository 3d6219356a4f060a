#include "viz/grid.h"

#include <fmt/core.h>

#include "viz/escape.h"

namespace rootwalk::viz {
namespace {

// A run's words, each with the space that follows it.
std::vector<std::string_view> words_of(std::string_view text) {
  std::vector<std::string_view> words;
  while (!text.empty()) {
    const std::size_t space = text.find(' ');
    words.push_back(text.substr(0, space == std::string_view::npos ? space : space + 1));
    text.remove_prefix(words.back().size());
  }
  return words;
}

// Breaks the cell's text at spaces, and cuts it where its last line is full.
std::vector<Text> wrap(const Cell& cell) {
  constexpr std::string_view indent = "    ";
  std::vector<Text> lines(1);
  std::size_t room = cell.line_length;
  bool may_break = false;
  for (const Run& run : cell.text) {
    for (const std::string_view raw : words_of(run.text)) {
      const std::string word = shortened(raw, cell.line_length + 1);
      if (width_of(word) > room && may_break && lines.size() < cell.line_count) {
        const bool is_indented = cell.font == Font::Code && cell.align == Align::Left;
        lines.push_back(is_indented ? Text{{std::string(indent)}} : Text{});
        room = cell.line_length - (is_indented ? indent.size() : 0);
      }
      Text& line = lines.back();
      if (line.empty() || line.back().look != run.look) line.push_back({"", run.look});
      // Punctuation may hang over the edge rather than start a line.
      const bool is_last = lines.size() == cell.line_count || width_of(word) > 4;
      if (width_of(word) > room && is_last) {
        line.back().text += shortened(word + "…", std::max<std::size_t>(room, 1));
        return lines;
      }
      line.back().text += word;
      room -= std::min(room, width_of(word));
      may_break = word.ends_with(' ');
    }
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
  return markup + "</td>";
}

}  // namespace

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
