// The stages that can be looked at, and the three forms in which each can be had: a Graphviz
// picture, lines of text, and JSON.
//
// Everything shown leads back to a *source value*: a value of the parsed function, which is the
// `origin` of all that later stages make of it. A line of text lists the source values it concerns.
// In a picture, each node, table cell and edge that stands for source value 12 links to `#v12`, so
// in the SVG it is wrapped in `<a xlink:href="#v12">`.
//
// Each part of viz/ builds only on those above it in this list:
//
//     text/            printable text, styled text and the palette; knows nothing of the compiler
//     elf/             the stack maps of an ELF file, whoever compiled it
//     accounts/        looks things up in them, and puts them into words
//     render/          a picture or a listing in the making
//     code/            IR and machine code as lines, rows, charts and graphs
//     views/           each stage's picture and text
//     json/            each stage's JSON
//     stages.h         the table of stages
//     story.h          one value's way through them
//     run/             a recorded run, and what can be shown of it
//     explorer/        all of this in one web page
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "pipeline/compilation.h"
#include "viz/accounts/focus.h"
#include "viz/render/listing.h"
#include "viz/render/picture.h"

namespace rootwalk::viz {

class Drawing;

struct Stage {
  std::string_view name;
  std::string_view title;
  std::string_view description;  // One sentence.
  pipeline::Phase needs = pipeline::Phase::Parse;
  void (*draw)(const ShownFunction&, Drawing&) = nullptr;  // Null for `asm`, which is only text.
  void (*list)(const ShownFunction&, Listing&) = nullptr;
  void (*write)(const ShownFunction&, nlohmann::ordered_json&) = nullptr;
};

std::span<const Stage> stages();  // In the pipeline's order.
const Stage* find_stage(std::string_view name);

// The stage must have a picture. Throws if it has no such page.
Picture picture(const pipeline::Compilation& compilation, const Stage& stage, const Focus& focus);

std::vector<ListingLine> lines(const pipeline::Compilation& compilation, const Stage& stage,
                               const Focus& focus);
std::string text(const pipeline::Compilation& compilation, const Stage& stage, const Focus& focus);

// One document for all the functions given; see docs/json.md.
std::string json(const pipeline::Compilation& compilation, const Stage& stage,
                 std::span<const Focus> foci);

}  // namespace rootwalk::viz
