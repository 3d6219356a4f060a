// The page's data as JSON, whose members script/data.js describes, and the HTML around it.

#include "viz/explorer/page.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>
#include <utility>

#include "ir/prose.h"
#include "viz/story.h"

namespace rootwalk::viz {

using Json = nlohmann::json;

// ---- A recording ----

NLOHMANN_JSON_SERIALIZE_ENUM(CollectionStep::Kind, {{CollectionStep::Kind::Frame, "frame"},
                                                    {CollectionStep::Kind::Read, "read"},
                                                    {CollectionStep::Kind::Rewrite, "rewrite"},
                                                    {CollectionStep::Kind::Copy, "copy"},
                                                    {CollectionStep::Kind::Scan, "scan"}})
NLOHMANN_JSON_SERIALIZE_ENUM(Incident::Kind, {{Incident::Kind::Deoptimize, "deoptimize"},
                                              {Incident::Kind::Patch, "patch"},
                                              {Incident::Kind::Throw, "throw"},
                                              {Incident::Kind::Catch, "catch"},
                                              {Incident::Kind::Stale, "stale"}})
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Site::Location, place, name, value, is_deopt)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Site, address, name, function, instruction, line, mark, record,
                                   locations)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RecordedRoot, kind, base_location, derived_location, lane,
                                   base_slot, derived_slot, base, derived, new_base, new_derived)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RecordedFrame, site, roots, root_count)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RecordedObject, serial, address, copy, field_count, word_count,
                                   fields, new_fields, data)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CollectionStep, kind, owner, part)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Collection, number, cause, is_finished, frames, objects, steps,
                                   frame_count, object_count, copy_count)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Incident, kind, collections_before, site, other, pointer, values,
                                   is_use, collection, location, stack, stack_then)

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Recording, sites, collections, incidents, collection_count,
                                   incident_count, refusal, ending, has_failed, output, errors)

std::string as_part(const Recording& news) { return Json(news).dump() + '\n'; }

Recording from_parts(std::string_view parts) {
  Recording whole;
  for (const std::string_view line : split(parts, "\n")) {
    const Json part = Json::parse(line, nullptr, /*allow_exceptions=*/false);
    if (!part.is_object()) break;
    const auto extend = [&](auto& list, const char* key) {
      for (const Json& item : part.at(key)) item.get_to(list.emplace_back());
    };
    extend(whole.sites, "sites");
    extend(whole.collections, "collections");
    extend(whole.incidents, "incidents");
    part.at("collection_count").get_to(whole.collection_count);
    part.at("incident_count").get_to(whole.incident_count);
    part.at("refusal").get_to(whole.refusal);
  }
  return whole;
}

namespace {

// ---- The rest of the data ----

constexpr std::size_t text_budget = 4'000'000;  // In bytes, after which no function is added.
constexpr std::size_t most_lines = 3000;        // Of one listing.
constexpr std::size_t most_values = 3000;       // Of one function.
constexpr std::size_t most_sentences = 6;       // Of one chapter of a story.
constexpr std::size_t longest_line = 400;

// A line is an array of its text and then its source values.
Json listing_of(const std::vector<ListingLine>& all) {
  Json kept = Json::array();
  for (const ListingLine& line : std::span(all).first(std::min(all.size(), most_lines))) {
    Json& row = kept.emplace_back(Json::array({shortened(line.text, longest_line)}));
    for (const ir::ValueId source : line.sources) row.push_back(source.index);
  }
  return {{"lines", std::move(kept)}, {"line_count", all.size()}};
}

// From the comments above the function down to its last instruction, with each line's values.
Json source_of(const ShownFunction& shown) {
  const Source& source = *shown.module.source;
  const ir::Function& parsed = shown.parsed;
  std::uint32_t first = source.locate(shown.module.globals[parsed.global].position).line;
  while (first > 1 && source.line(first - 1).starts_with(';')) --first;
  std::uint32_t last = first;
  for (const ir::ValueId value : parsed.values.ids()) last = std::max(last, shown.line(value));
  if (last < source.line_count() && source.line(last + 1).starts_with('}')) ++last;

  std::vector<ListingLine> lines;
  for (std::uint32_t number = first; number <= last; ++number) {
    std::string text(source.line(number));
    std::ranges::replace(text, '\t', ' ');
    lines.push_back({std::move(text)});
  }
  for (const ir::ValueId value : parsed.values.ids()) {
    if (shown.line(value) < first) continue;
    std::vector<ir::ValueId>& sources = lines[shown.line(value) - first].sources;
    sources.push_back(value);
    for (const ir::ValueId operand : parsed.operands(value)) {
      if (operand.is_local()) sources.push_back(operand);
    }
  }
  Json listing = listing_of(lines);
  listing["first_line"] = first;
  return listing;
}

Json values_of(const ShownFunction& shown, const StackMapBytes& stack_map) {
  const Table<ir::ValueId, Story> told = stories(shown, stack_map, most_sentences);
  Json values = Json::array();
  for (const ir::ValueId value : told.ids()) {
    if (value.index == most_values) break;
    Json chapters = Json::array();
    for (const auto& [stage, sentences, left_out] : told[value].chapters) {
      chapters.push_back({{"stage", stage}, {"sentences", sentences}, {"left_out", left_out}});
    }
    values.push_back({{"name", printable(shown.name(value))},
                      {"line", shown.line(value)},
                      {"look", style_of(shown.look(value)).name},
                      {"is_safepoint", shown.safepoint_number(value) != 0},
                      {"base", told[value].base.index},
                      {"story", std::move(chapters)}});
  }
  return values;
}

// The names that the passes made, each with the value of the input that it leads back to.
Json aliases_of(const ShownFunction& shown) {
  Json aliases = Json::array();
  for (const ir::ValueId value : shown.function.values.ids()) {
    const ir::ValueId source = shown.source(value);
    if (source == value || source.index >= most_values || shown.name(value).empty()) continue;
    if (aliases.size() == most_values) break;
    aliases.push_back(
        {printable(shown.name(value)), source.index, style_of(shown.look(value)).name});
  }
  return aliases;
}

Json json_of(const Walkthrough::Label& label) {
  return {{"text", label.text}, {"value", label.value.index}, {"look", style_of(label.look).name}};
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

Json function_of(const Compilation& compilation, const StackMapBytes& stack_map,
                 const Focus& focus) {
  const ShownFunction shown(compilation, focus);
  Json function = {{"id", focus.function.index},
                   {"name", printable(shown.name())},
                   {"bare_name", printable(shown.module.globals[shown.function.global].name)},
                   {"root_count", shown.compiled.selection.relocations.size()},
                   {"source", source_of(shown)},
                   {"values", values_of(shown, stack_map)},
                   {"value_count", shown.parsed.values.size()},
                   {"aliases", aliases_of(shown)}};
  for (const Stage& stage : stages()) {
    function["listings"][std::string(stage.name)] = listing_of(lines(compilation, stage, focus));
  }
  for (const Walkthrough& walkthrough : walkthroughs(shown)) {
    function["walkthroughs"].push_back(json_of(walkthrough));
  }
  return function;
}

// As many functions as fit the budget for text, and then the pictures of just those.
Json functions_of(const Compilation& compilation, PageRequest request) {
  const StackMapBytes stack_map(compilation);
  Json functions = Json::array();
  for (std::size_t spent = 0; functions.size() < request.foci.size() && spent < text_budget;) {
    functions.push_back(function_of(compilation, stack_map, request.foci[functions.size()]));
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
    if (incident.kind != Incident::Kind::Stale) continue;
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

std::string page_data(const Compilation& compilation, const PageRequest& request) {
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
  for (const Look look : palette.keys()) {
    data["marks"][std::string(style_of(look).name)] = style_of(look).mark;
  }
  return data.dump(/*indent=*/-1, ' ', /*ensure_ascii=*/false, Json::error_handler_t::replace);
}

// ---- The HTML ----

// Each colour becomes a variable, both for the page and in the pictures, so a theme can change it.
std::string palette_styles() {
  std::string variables;
  std::string rules;
  std::set<std::string_view> colours;
  for (const Look key : palette.keys()) {
    const Style& style = style_of(key);
    const std::string_view look = style.name;
    std::string own;
    for (const auto& [role, colour] :
         {std::pair{"ink", style.ink}, {"line", style.line}, {"fill", style.fill}}) {
      const std::string variable = fmt::format("--{}-{}", look, role);
      variables += fmt::format("{}:{};", variable, colour);
      own += fmt::format("--{}:var({});", role, variable);
      // Where looks share a colour, as plain text and headings do, a picture uses one variable.
      if (!colours.insert(colour).second) continue;
      rules += fmt::format("[fill='{0}']{{fill:var({1})}}[stroke='{0}']{{stroke:var({1})}}\n",
                           colour, variable);
    }
    rules += fmt::format(".{}{{{}}}\n", look, own);
  }
  return fmt::format(":root{{{}}}\n{}", variables, rules);
}

// A name in the data could hold `</script>`. Within a script element only `</` and `<!` mean
// anything to HTML, so their second characters are written as JSON escapes.
std::string embedded(std::string_view json) {
  std::string text;
  for (const char byte : json) {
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
                     palette_styles(), page_styles, embedded(page_data(compilation, request)),
                     page_script);
}

}  // namespace rootwalk::viz
