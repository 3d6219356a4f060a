// The two things that a view of a stage fills in: a Drawing, which becomes a Graphviz picture, and
// a Listing, which becomes lines of text.
//
// Every node of a picture is a *grid*, a table of cells. A view says what goes in each cell and
// never writes markup, so no text can reach Graphviz without being escaped. A cell is made by
// `code`, `prose` or `gap`, and then adjusted:
//
//     code("%obj").filled(Look::Base).boxed().about(value)
//
// A cell, an arrow or a line that is `about` a value is tied to that value's source. That is how
// the explorer lights up one pointer in every stage.
#pragma once

#include <cstddef>
#include <cstdint>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "viz/shown_function.h"
#include "viz/text.h"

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

using NodeId = Id<struct NodeTag>;

enum class Stroke : std::uint8_t { Solid, Dashed, Thick, Double, Invisible };

// One end of an arrow.
struct End {
  NodeId node;
  std::string port;  // A cell's, and perhaps a side of it: `slot:w`.
};

struct Arrow {
  End from;
  End to;
  Look look = Look::Plain;
  Stroke stroke = Stroke::Solid;
  std::string label;
  ir::ValueId value;
  bool points_back = false;  // Laid out from `from` to `to`, with its head at `from`.
  std::uint32_t weight = 1;  // How hard to keep it straight.
};

// An arrow that stands for a reference: dashed if it is derived.
inline Arrow pointer(End from, End to, Look look, ir::ValueId value) {
  const Stroke stroke = look == Look::Derived ? Stroke::Dashed : Stroke::Solid;
  return {std::move(from), std::move(to), look, stroke, "", value};
}

// What is written above a picture.
struct Caption {
  std::string_view stage;  // As --stage names it, for the notes on how to see more.
  std::string_view title;
  std::string_view description;
};

// A finished picture, ready for Graphviz to lay out.
struct Picture {
  std::string dot;
  std::uint32_t page_count = 1;
  std::vector<std::string> notes;  // Those of the caption.
  bool is_partial = false;         // It leaves out something that the stage's text has.
};

// Grids joined by arrows, under a caption and above a legend.
//
// Graphviz slows down sharply past a few hundred nodes, and far fewer fit on a slide. So a long
// list of instructions or records is cut into *pages*. A picture shows one, and says how to get the
// others.
class Drawing {
 public:
  Drawing(const ShownFunction& shown, Caption caption) : shown_(shown), caption_(caption) {}

  // By default arrows lead down. The distance is between ranks, in inches.
  void lead_down(double distance);
  void lead_right(double distance);
  // After that. Between tall tables, Graphviz's curves swing through the text.
  void keep_arrows_straight() { layout_ += " splines=false"; }

  NodeId add(const Grid& grid);
  void add(const Arrow& arrow);

  void say(std::string_view message);  // In place of a picture of nothing.
  void note(std::string text);         // Below the caption.

  // Adds to the legend, which has a key for each of the palette's marks already.
  void add_key(Cell sample, std::string meaning);
  void add_key(Stroke stroke, Look look, std::string meaning);
  void add_call_key(ir::ValueId safepoint);

  // Takes the number of pages, and gives the one that the focus asks for, counted from 0. Throws if
  // there is no such page.
  std::uint32_t choose_page(std::size_t count);
  void note_page(const std::string& contents);  // Says what is on it, and how to see the others.

  // The things that are on the focus's page, with a note of the rest.
  template <class T>
  std::span<const T> page_of(const std::vector<T>& things, std::size_t most,
                             std::string_view noun) {
    const Range range = choose_range(things.size(), most, noun);
    return std::span(things).subspan(range.first, range.count);
  }

  // Drops all but the first few, with a note. A chart whose rows come in pages does this to its
  // columns.
  template <class T>
  void keep_first(std::vector<T>& things, std::size_t most, std::string_view noun) {
    if (things.size() <= most) return;
    left_out(things.size() - most, noun);
    things.resize(most);
  }
  void left_out(std::size_t count, std::string_view noun);

  Picture finish();

 private:
  struct Key {
    Cell sample;
    Cell meaning;
  };

  Range choose_range(std::size_t count, std::size_t most, std::string_view noun);
  Grid caption() const;
  Grid legend() const;

  const ShownFunction& shown_;
  Caption caption_;
  std::string layout_ = "ranksep=0.3";
  std::string body_;
  std::vector<std::string> notes_;
  std::vector<Key> keys_;
  std::set<Look> used_;  // The legend explains only these.
  std::uint32_t node_count_ = 0;
  std::uint32_t page_count_ = 1;
  bool is_partial_ = false;
};

// Printable, and with no character that means anything in one of Graphviz's labels.
std::string escaped(std::string_view text);

struct ListingLine {
  std::string text;                  // Valid UTF-8, without control characters.
  std::vector<ir::ValueId> sources;  // The one that it is mainly about comes first.
};

class Listing {
 public:
  explicit Listing(const ShownFunction& shown) : shown_(shown) {}

  // The values may be those of any stage; the line gets their sources.
  void add(std::string_view text, const std::vector<ir::ValueId>& values = {});
  // The same after an empty line, unless it is the first.
  void add_heading(std::string_view text, const std::vector<ir::ValueId>& values = {});
  void say(std::string_view message) { add(message); }  // In place of a list of nothing.

  std::vector<ListingLine> finish() { return std::move(lines_); }

 private:
  const ShownFunction& shown_;
  std::vector<ListingLine> lines_;
};

}  // namespace rootwalk::viz
