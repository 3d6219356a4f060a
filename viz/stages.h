// The stages that can be looked at, and the three forms in which each can be had: a Graphviz
// picture, lines of text, and JSON.
//
// Nothing here runs a stage again. Each stage leaves an *account*, plain data that says what it
// decided and why (see pipeline/compilation.h), and viz/ only presents those.
//
// Everything shown leads back to a *source*: a value of the parsed function, which is the `origin`
// of all that later stages make of it. A line of text lists the sources that it concerns. In a
// picture, each cell and edge that stands for source 12 links to `#v12`, so in the SVG it is
// wrapped in `<a xlink:href="#v12">`.
//
// Each part of viz/ builds only on those above it in this list:
//
//     palette, text     colours, and text that is safe to show
//     shown_function    one function's accounts, and the names and looks of its values
//     words             what the stages' decisions are called
//     render            a picture or a listing in the making
//     code, records     code and stack map records, which several stages show
//     views/            each stage's picture and listing
//     stages, json      the table of stages, and their JSON
//     story             one value's way through the stages
//     run/              a recorded run, and what can be shown of it
//     explorer/         all of this in one web page
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "verify/root_checker.h"
#include "viz/render.h"

namespace rootwalk::viz {

struct Stage {
  std::string_view name;
  std::string_view title;
  std::string_view description;                            // One sentence.
  Phase needs = Phase::Parse;                              // The last phase that must have run.
  void (*draw)(const ShownFunction&, Drawing&) = nullptr;  // Null for `asm`, which is only text.
  void (*list)(const ShownFunction&, Listing&) = nullptr;
  void (*write)(const ShownFunction&, nlohmann::ordered_json&) = nullptr;
  pipeline::Keep keep = pipeline::Keep::Accounts;
};

std::span<const Stage> stages();  // In the order in which the explorer offers them.
const Stage* find_stage(std::string_view name);

// NVPTX has only the input, the DAG and the assembly. Each form of another stage just says so.
bool applies(const Stage& stage, const Compilation& compilation);
std::string why_not_applicable(const Stage& stage);

// The least that the pipeline must do for the stage to be shown.
pipeline::Goal goal_for(const Stage& shown);

// The stage must have a picture. Throws if it has no such page.
Picture picture(const Compilation& compilation, const Stage& stage, const Focus& focus);

std::vector<ListingLine> lines(const Compilation& compilation, const Stage& stage,
                               const Focus& focus);
std::string text(const Compilation& compilation, const Stage& stage, const Focus& focus);

// One document for all the functions given. For the JSON, see docs/json.md.
std::string text(const Compilation& compilation, const Stage& stage, std::span<const Focus> foci);
std::string json(const Compilation& compilation, const Stage& stage, std::span<const Focus> foci);

// Of what the root checker found wrong. The compilation must have run to its end.
Picture picture_of_fault(const Compilation& compilation, const verify::RootError& error);

}  // namespace rootwalk::viz
