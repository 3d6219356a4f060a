// Tables of text, which are what every picture is made of, and their spelling for Graphviz.
//
// A stage's picture says what goes in each cell and never writes markup, so no text can reach
// Graphviz without being escaped.
#pragma once

#include <bitset>
#include <cstdint>
#include <string>
#include <vector>

#include "viz/palette.h"
#include "viz/subject.h"

namespace rootwalk::viz {

struct Run {
  std::string text;
  Look look = Look::Plain;
};
using Text = std::vector<Run>;

void add_run(Text& text, std::string_view more, Look look);  // Joins runs of one look.
std::string plain(const Text& text);

enum class Font : std::uint8_t { Code, Prose, Title };
enum class Align : std::uint8_t { Left, Center, Right };

struct Cell {
  Text text;
  Font font = Font::Code;
  Align align = Align::Left;
  Look fill = Look::Plain;
  bool has_border = false;
  ir::ValueId value;
  std::string port;
  std::uint32_t columns = 1;
  std::uint32_t rows = 1;
  std::uint32_t line_length = 64;  // In characters.
  std::uint32_t line_count = 3;    // What doesn't fit is cut.
  std::uint32_t width = 0;         // At least, in points.
  std::uint32_t height = 0;

  Cell filled(Look look) && { return fill = look, std::move(*this); }
  Cell boxed() && { return has_border = true, std::move(*this); }
  Cell centered() && { return align = Align::Center, std::move(*this); }
  Cell right() && { return align = Align::Right, std::move(*this); }
  Cell about(ir::ValueId id) && { return value = id, std::move(*this); }
  Cell at(std::string name) && { return port = std::move(name), std::move(*this); }
  Cell across(std::size_t count) && { return columns = count, std::move(*this); }
  Cell down(std::size_t count) && { return rows = count, std::move(*this); }
  Cell within(std::uint32_t length, std::uint32_t count = 1) && {
    return line_length = length, line_count = count, std::move(*this);
  }
  Cell sized(std::uint32_t least_width, std::uint32_t least_height = 0) && {
    return width = least_width, height = least_height, std::move(*this);
  }
};

inline Cell code(Text text) { return {.text = std::move(text)}; }
inline Cell code(std::string text, Look look = Look::Plain) {
  return code(Text{{std::move(text), look}});
}
inline Cell prose(std::string text, Look look = Look::Plain) {
  return {.text = {{std::move(text), look}}, .font = Font::Prose};
}
inline Cell gap(std::uint32_t width, std::uint32_t height = 0) {
  return Cell{}.sized(width, height);
}

// The name in its look, after the look's mark: `● %obj`.
Run marked(const std::string& name, Look look);

using Row = std::vector<Cell>;

struct Grid {
  std::vector<Row> rows;
  bool has_border = true;
  Look border = Look::Plain;
  std::uint32_t padding = 2;
};

using Looks = std::bitset<palette.size()>;

// One of Graphviz's HTML-like labels. Adds the looks that it shows to `used`.
std::string label_of(const Subject& subject, const Grid& grid, Looks& used);

// The attributes, each after a space, that tie a cell or an edge to the value's source.
std::string link_of(const Subject& subject, ir::ValueId value);

}  // namespace rootwalk::viz
