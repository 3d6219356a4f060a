// Tables of text, which are what every picture is made of.
//
// A view says what goes in each cell and never writes markup, so no text can reach Graphviz without
// being escaped. A cell is made by `code`, `prose` or `gap`, and then adjusted:
//
//     code("%obj").filled(Look::Base).boxed().about(value)
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "ir/function.h"
#include "viz/text/styled_text.h"

namespace rootwalk::viz {

enum class Font : std::uint8_t { Code, Prose, Title };
enum class Align : std::uint8_t { Left, Center, Right };

struct Cell {
  Text text;
  Font font = Font::Code;
  Align align = Align::Left;
  Look fill = Look::Plain;
  bool has_border = false;
  ir::ValueId value;  // The cell links to this value's source.
  std::string port;   // The name by which an arrow can end here.
  std::uint32_t columns = 1;
  std::uint32_t rows = 1;
  std::uint32_t line_length = 64;  // In characters. Longer text is wrapped,
  std::uint32_t line_count = 3;    // and what doesn't fit in so many lines is cut.
  std::uint32_t width = 0;         // These two are least sizes, in points.
  std::uint32_t height = 0;

  Cell filled(Look look) && { return with(fill, look); }
  Cell boxed() && { return with(has_border, true); }
  Cell centered() && { return with(align, Align::Center); }
  Cell right() && { return with(align, Align::Right); }
  Cell about(ir::ValueId id) && { return with(value, id); }
  Cell at(std::string name) && { return with(port, std::move(name)); }
  Cell across(std::uint32_t count) && { return with(columns, count); }
  Cell down(std::uint32_t count) && { return with(rows, count); }
  Cell within(std::uint32_t characters, std::uint32_t lines = 1) && {
    line_length = characters;
    return with(line_count, lines);
  }
  Cell sized(std::uint32_t least_width, std::uint32_t least_height = 0) && {
    width = least_width;
    return with(height, least_height);
  }

 private:
  template <class T>
  Cell with(T& member, T setting) {
    member = std::move(setting);
    return std::move(*this);
  }
};

inline Cell code(Text text) { return {.text = std::move(text)}; }
inline Cell code(std::string text, Look look = Look::Plain) {
  return code(Text{{std::move(text), look}});
}
inline Cell code(Piece piece) { return code(Text{std::move(piece)}); }
inline Cell prose(std::string text, Look look = Look::Plain) {
  return {.text = {{std::move(text), look}}, .font = Font::Prose};
}
inline Cell title(std::string text) {
  return {.text = {{std::move(text)}}, .font = Font::Title, .align = Align::Center};
}
inline Cell gap(std::uint32_t width, std::uint32_t height = 0) {
  return Cell{}.sized(width, height);
}

using Row = std::vector<Cell>;

struct Grid {
  std::vector<Row> rows;
  bool has_border = true;
  Look border = Look::Plain;
  std::uint32_t padding = 2;
};

}  // namespace rootwalk::viz
