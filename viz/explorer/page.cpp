#include "viz/explorer/page.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "viz/escape.h"
#include "viz/explorer/assets.h"
#include "viz/explorer/gallery.h"
#include "viz/explorer/walkthrough.h"
#include "viz/run/culprit.h"
#include "viz/story.h"

namespace rootwalk::viz {
namespace {

using Json = nlohmann::json;

constexpr std::size_t text_budget = 4'000'000;  // In bytes, after which no function is added.
constexpr std::size_t most_lines = 3000;        // Of one listing.
constexpr std::size_t most_values = 3000;       // Of one function.
constexpr std::size_t most_sentences = 6;       // Of one chapter of a story.
constexpr std::size_t longest_line = 400;

// The styles' names for the members of Look.
constexpr std::array<std::string_view, palette.size()> look_names = {
    "plain", "muted", "heading", "base", "derived", "reference", "safepoint", "added", "fault"};

std::string_view name_of(Look look) { return look_names[static_cast<std::size_t>(look)]; }

// Each colour becomes a variable, both for the page and in the pictures, so a theme can change it.
std::string palette_styles() {
  std::string variables;
  std::string rules;
  for (std::size_t index = palette.size(); index-- > 0;) {
    const Style& style = palette[index];
    const std::string_view look = look_names[index];
    std::string own;
    for (const auto& [role, colour] :
         {std::pair{"ink", style.ink}, {"line", style.line}, {"fill", style.fill}}) {
      const std::string variable = fmt::format("--{}-{}", look, role);
      variables += fmt::format("{}:{};", variable, colour);
      own += fmt::format("--{}:var({});", role, variable);
      rules += fmt::format("[fill='{0}']{{fill:var({1})}}[stroke='{0}']{{stroke:var({1})}}\n",
                           colour, variable);
    }
    rules += fmt::format(".{}{{{}}}\n", look, own);
  }
  return fmt::format(":root{{{}}}\n{}", variables, rules);
}

Json listing_of(const std::vector<Line>& all) {
  Json kept = Json::array();
  for (const Line& line : std::span(all).first(std::min(all.size(), most_lines))) {
    Json& row = kept.emplace_back(Json::array({shortened(line.text, longest_line)}));
    for (const ir::ValueId source : line.sources) row.push_back(source.index);
  }
  return {{"lines", std::move(kept)}, {"line_count", all.size()}};
}

// From the comments above the function down to its last instruction, with each line's values.
Json source_of(const Subject& subject) {
  const Source& source = *subject.module.source;
  const ir::Function& parsed = subject.parsed;
  const auto line_at = [&](std::uint32_t number) { return source.line(number); };
  std::uint32_t first = source.locate(subject.module.globals[parsed.global].position).line;
  while (first > 1 && line_at(first - 1).starts_with(';')) --first;
  std::uint32_t last = first;
  for (const ir::ValueId value : parsed.values.ids()) last = std::max(last, subject.line(value));
  if (last < source.line_count() && line_at(last + 1).starts_with('}')) ++last;

  std::vector<Line> lines;
  for (std::uint32_t number = first; number <= last; ++number) {
    std::string text(line_at(number));
    std::ranges::replace(text, '\t', ' ');
    lines.push_back({std::move(text)});
  }
  for (const ir::ValueId value : parsed.values.ids()) {
    if (subject.line(value) < first) continue;
    std::vector<ir::ValueId>& sources = lines[subject.line(value) - first].sources;
    sources.push_back(value);
    for (const ir::ValueId operand : parsed.operands(value)) {
      if (operand.is_local()) sources.push_back(operand);
    }
  }
  Json listing = listing_of(lines);
  listing["first_line"] = first;
  return listing;
}

Json values_of(const Subject& subject) {
  const Table<ir::ValueId, Story> told = stories(subject, most_sentences);
  Json values = Json::array();
  for (const ir::ValueId value : told.ids()) {
    if (value.index == most_values) break;
    Json chapters = Json::array();
    for (const auto& [stage, sentences, left_out] : told[value].chapters) {
      chapters.push_back({{"stage", stage}, {"sentences", sentences}, {"left_out", left_out}});
    }
    values.push_back({{"name", printable(subject.name(value))},
                      {"line", subject.line(value)},
                      {"look", name_of(subject.look(value))},
                      {"is_safepoint", subject.safepoint_number(value) != 0},
                      {"base", told[value].base.index},
                      {"story", std::move(chapters)}});
  }
  return values;
}

// The names that the passes made, each with the value of the input that it leads back to.
Json aliases_of(const Subject& subject) {
  Json aliases = Json::array();
  for (const ir::ValueId value : subject.function.values.ids()) {
    const ir::ValueId source = subject.source(value);
    if (source == value || source.index >= most_values || subject.name(value).empty()) continue;
    if (aliases.size() == most_values) break;
    aliases.push_back({printable(subject.name(value)), source.index, name_of(subject.look(value))});
  }
  return aliases;
}

Json json_of(const Walkthrough::Label& label) {
  return {{"text", label.text}, {"value", label.value.index}, {"look", name_of(label.look)}};
}

Json json_of(const Walkthrough& walkthrough) {
  Json json = {{"name", walkthrough.name},
               {"title", walkthrough.title},
               {"stage", walkthrough.stage},
               {"idea", walkthrough.idea},
               {"moves_along_rows", walkthrough.moves_along_rows},
               {"left_out", walkthrough.left_out},
               {"excuse", printable(walkthrough.excuse)},
               {"rows", Json::array()},
               {"columns", Json::array()},
               {"steps", Json::array()}};
  for (const Walkthrough::Label& row : walkthrough.rows) json["rows"].push_back(json_of(row));
  for (const Walkthrough::Label& top : walkthrough.columns) json["columns"].push_back(json_of(top));
  for (const Walkthrough::Step& step : walkthrough.steps) {
    Json entries = Json::array();
    for (const auto& [row, column, label, reason] : step.entries) {
      entries.push_back(
          {{"row", row}, {"column", column}, {"label", json_of(label)}, {"reason", reason}});
    }
    json["steps"].push_back({{"title", step.title}, {"entries", std::move(entries)}});
  }
  return json;
}

Json function_of(const Compilation& compilation, const Focus& focus) {
  const Subject subject(compilation, focus);
  Json function = {{"id", focus.function.index},
                   {"name", printable(subject.name())},
                   {"root_count", subject.compiled.selection.relocations.size()},
                   {"source", source_of(subject)},
                   {"values", values_of(subject)},
                   {"value_count", subject.parsed.values.size()},
                   {"aliases", aliases_of(subject)}};
  for (const Stage& stage : stages()) {
    function["listings"][std::string(stage.name)] = listing_of(lines(compilation, stage, focus));
  }
  for (const Walkthrough& walkthrough : walkthroughs(subject)) {
    function["walkthroughs"].push_back(json_of(walkthrough));
  }
  return function;
}

Json functions_of(const Compilation& compilation, PageRequest request) {
  Json functions = Json::array();
  for (std::size_t spent = 0; functions.size() < request.foci.size() && spent < text_budget;) {
    functions.push_back(function_of(compilation, request.foci[functions.size()]));
    spent += functions.back().dump().size();
  }
  request.foci = request.foci.first(functions.size());
  const std::vector<std::vector<Album>> albums = draw_albums(compilation, request);
  for (std::size_t function = 0; function < albums.size(); ++function) {
    for (std::size_t stage = 0; stage < stages().size(); ++stage) {
      const Album& album = albums[function][stage];
      Json sheets = Json::array();
      for (const auto& [svg, notes] : album.sheets) {
        sheets.push_back({{"svg", svg}, {"notes", notes}});
      }
      functions[function]["albums"][std::string(stages()[stage].name)] = {
          {"sheets", std::move(sheets)}, {"page_count", album.page_count}};
    }
  }
  return functions;
}

Json run_of(const Compilation& compilation, const Recording& recording) {
  Json run = recording;
  for (std::size_t index = 0; index < recording.collections.size(); ++index) {
    run["collections"][index]["interest"] = interest(recording.collections[index]);
  }
  for (const Incident& incident : recording.incidents) {
    if (incident.kind != "stale") continue;
    const Culprit culprit = find_culprit(compilation, recording, incident);
    run["culprit"] = {{"function", culprit.function.index},
                      {"value", culprit.value.index},
                      {"name", culprit.name},
                      {"site", culprit.site},
                      {"place", culprit.place},
                      {"is_inferred", culprit.is_inferred}};
  }
  return run;
}

// Within a script element only `</` and `<!` mean anything to HTML, and JSON can spell both
// otherwise.
std::string embedded(const Json& data) {
  std::string text;
  for (const char byte : data.dump(-1, ' ', false, Json::error_handler_t::replace)) {
    const bool follows_bracket = text.ends_with('<');
    if (follows_bracket && byte == '/') {
      text += "\\/";
    } else if (follows_bracket && byte == '!') {
      text += "\\u0021";
    } else {
      text += byte;
    }
  }
  return text;
}

}  // namespace

std::string explorer_page(const Compilation& compilation, const PageRequest& request) {
  Json data = {{"path", printable(compilation.module.source->path())},
               {"functions", functions_of(compilation, request)},
               {"function_count", request.foci.size()},
               {"first_stage", request.stage ? request.stage->name : "stackmap"},
               {"run", request.recording ? run_of(compilation, *request.recording) : Json()}};
  for (const Stage& stage : stages()) {
    data["stages"].push_back({{"name", stage.name},
                              {"title", stage.title},
                              {"description", stage.description},
                              {"has_picture", stage.draw != nullptr}});
  }
  for (std::size_t index = 0; index < palette.size(); ++index) {
    data["marks"][std::string(look_names[index])] = palette[index].mark;
  }
  return fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'">
<title>rootwalk</title>
<style>
{}{}</style>
<body>
<noscript>The explorer needs JavaScript.</noscript>
<script id="data" type="application/json">{}</script>
<script type="module">
{}</script>
</html>
)",
                     palette_styles(), assets::styles, embedded(data), assets::script);
}

}  // namespace rootwalk::viz
