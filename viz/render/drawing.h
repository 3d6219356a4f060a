// A picture in the making: grids joined by arrows, under a title and above a legend.
//
// Graphviz slows down sharply past a few hundred nodes, and a slide can't hold even so many. So a
// picture takes one *page* of its things, and says how to get the others.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "viz/accounts/shown_function.h"
#include "viz/render/graphviz_label.h"
#include "viz/render/grid.h"
#include "viz/render/picture.h"

namespace rootwalk::viz {

using NodeId = Id<struct NodeTag>;

enum class Stroke : std::uint8_t { Solid, Dashed, Dotted, Thick, Double, Invisible };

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

class Drawing {
 public:
  Drawing(const ShownFunction& shown, Caption caption) : shown_(shown), caption_(caption) {}

  // By default arrows lead down. The distance is between ranks, in inches.
  void lead_right(double distance);

  NodeId add(const Grid& grid);
  void add(const Arrow& arrow);

  void say(std::string_view message);  // In place of a picture of nothing.
  void note(std::string text);         // Below the caption.

  // Adds to the legend, which has a key for each of the palette's marks already.
  void add_key(Cell sample, std::string meaning);
  void add_key(Stroke stroke, Look look, std::string meaning);
  void add_call_key(ir::ValueId safepoint);

  // The focus's page, counted from 0. Throws if there is no such page.
  std::uint32_t choose_page(std::size_t count);
  void note_page(const std::string& contents);  // Says what is on it, and how to see the others.

  // The things that are on the focus's page, with a note of the rest.
  template <class T>
  std::span<const T> page_of(const std::vector<T>& things, std::size_t most,
                             std::string_view noun) {
    const Range range = choose_range(things.size(), most, noun);
    return std::span(things).subspan(range.first, range.count);
  }

  // Drops all but the first few, for the direction in which a table isn't paged.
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
  Looks used_;
  std::uint32_t node_count_ = 0;
  std::uint32_t page_count_ = 1;
};

}  // namespace rootwalk::viz
