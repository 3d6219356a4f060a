// The stages that can be looked at, and the three forms in which each can be had: a Graphviz
// picture, lines of text, and JSON.
//
// Everything shown leads back to a *source value*: a value of the parsed function, which is the
// `origin` of all that later stages make of it. A line of text lists the source values it concerns.
// In a picture, each node, table cell and edge that stands for source value 12 links to `#v12`, so
// in the SVG it is wrapped in `<a xlink:href="#v12">`. All colours come from viz/palette.h.
#pragma once

#include <cstdint>
#include <nlohmann/json_fwd.hpp>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "viz/compilation.h"

namespace rootwalk::viz {

// How far the pipeline must have run.
enum class Phase : std::uint8_t { Parse, Passes, Select, Allocate, Emit };

// What to show: one function, or one block of it.
struct Focus {
  ir::FunctionId function;
  ir::BlockId block;  // Absent for all of them.
  // A picture holds only as much as can be laid out quickly and read, and says what it left out.
  // The rest is on further pages, counted from 1. Text and JSON are always whole.
  std::uint32_t page = 1;
  bool has_caption = true;  // The explorer sets the title and the notes in its own type.
};

struct Picture {
  std::string dot;
  std::uint32_t page_count = 1;
  std::vector<std::string> notes;  // Those of the caption.
};

struct Line {
  std::string text;                  // Valid UTF-8, without control characters.
  std::vector<ir::ValueId> sources;  // The one that it is mainly about comes first.
};

class Drawing;
class Listing;
class Subject;

struct Stage {
  std::string_view name;
  std::string_view title;
  std::string_view description;  // One sentence.
  Phase needs = Phase::Parse;
  void (*draw)(const Subject&, Drawing&) = nullptr;  // Null for `asm`, which is only text.
  void (*list)(const Subject&, Listing&) = nullptr;
  void (*write)(const Subject&, nlohmann::ordered_json&) = nullptr;
};

std::span<const Stage> stages();  // In the pipeline's order.
const Stage* find_stage(std::string_view name);

// The names that a Focus's block may be given by, without `%`, for the blocks that the passes left.
struct NamedBlock {
  std::string name;
  ir::BlockId block;
};
std::vector<NamedBlock> named_blocks(const Compilation& compilation, ir::FunctionId function);

// The stage must have a picture. Throws if it has no such page.
Picture picture(const Compilation& compilation, const Stage& stage, const Focus& focus);

std::vector<Line> lines(const Compilation& compilation, const Stage& stage, const Focus& focus);
std::string text(const Compilation& compilation, const Stage& stage, const Focus& focus);

// One document for all the functions given; see docs/json.md.
std::string json(const Compilation& compilation, const Stage& stage, std::span<const Focus> foci);

}  // namespace rootwalk::viz
