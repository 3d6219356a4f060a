// The page's data as JSON, whose members script/data.js describes, and the HTML around it.

#include "viz/explorer/page.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>
#include <utility>

#include "ir/prose.h"
#include "viz/story.h"
#include "viz/words.h"

namespace rootwalk::viz {

using Json = nlohmann::json;

namespace {

// ---- The data ----

constexpr std::size_t text_budget = 4'000'000;  // In bytes, after which no function is added.
constexpr std::size_t most_lines = 3000;        // Of one listing.
constexpr std::size_t most_values = 3000;       // Of one function.
constexpr std::size_t most_sentences = 6;       // Of one chapter of a story.
constexpr std::size_t longest_line = 400;

// Adds to the array the numbers of those of the values that the page has.
Json numbers_of(std::span<const ir::ValueId> values, Json array = Json::array()) {
  for (const ir::ValueId value : values) {
    if (value.index < most_values) array.push_back(value.index);
  }
  return array;
}

// A line is an array of its text and then its source values.
Json listing_of(const std::vector<ListingLine>& all) {
  Json kept = Json::array();
  for (const ListingLine& line : std::span(all).first(std::min(all.size(), most_lines))) {
    kept.push_back(numbers_of(line.sources, Json::array({shortened(line.text, longest_line)})));
  }
  return {{"lines", std::move(kept)}, {"line_count", all.size()}};
}

std::string without_tabs(std::string_view line) {
  std::string text;
  for (const char byte : line) {
    byte == '\t' ? text.append(4 - text.size() % 4, ' ') : text.append(1, byte);
  }
  return text;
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
    lines.push_back({without_tabs(source.line(number))});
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

Json json_of_excerpts(const ShownFunction& shown) {
  Json all = Json::array();
  for (Excerpt& excerpt : excerpts(shown, most_lines)) {
    for (ListingLine& line : excerpt.lines) line.text = without_tabs(line.text);
    Json& json = all.emplace_back(listing_of(excerpt.lines));
    json["line_count"] = excerpt.last_line - excerpt.first_line + 1;
    json["first_line"] = excerpt.first_line;
    json["file"] = excerpt.file.index;
    json["file_name"] = printable(shown.module.source->debug_info().files[excerpt.file].name);
    json["excuse"] = excerpt.excuse;
  }
  return all;
}

Json json_of_variables(const ShownFunction& shown) {
  Json all = Json::array();
  for (const ShownVariable& variable : variables_of(shown)) {
    if (all.size() == most_values) break;
    const SourceLine declared = variable.declared;
    all.push_back(
        {{"name", printable(variable.name)},
         {"where", declared ? printable(shown.module.source->debug_info().brief(declared)) : ""},
         {"file", declared.file.index},
         {"first_line", declared.line},
         {"last_line", variable.last_line},
         {"look", style_of(variable.holds_references ? Look::Reference : Look::Plain).name},
         {"values", numbers_of(variable.values)},
         {"own_values", numbers_of(variable.own_values)}});
  }
  return all;
}

// Each with its first instruction.
Json blocks_of(const ShownFunction& shown) {
  Json blocks = Json::array();
  for (const ir::BlockId block : shown.parsed.layout) {
    const ir::ValueId first = shown.parsed.blocks[block].instructions.front();
    if (first.index < most_values) blocks.push_back({printable(shown.name(block)), first.index});
  }
  return blocks;
}

// How much there is to learn from the function. Roots count most, and the more if they are derived
// or need a base to be made. `main` mostly holds the roots of a test of the others.
std::size_t interest_of(const ShownFunction& shown) {
  std::set<ir::ValueId> roots;
  for (const emit::RecordAccount* record : shown.records()) {
    for (const emit::LocationAccount& location : record->locations) {
      if (location.origin.is_local()) roots.insert(shown.original(location.origin));
    }
  }
  const std::size_t derived = std::ranges::count_if(
      roots, [&](ir::ValueId root) { return shown.look(root) == Look::Derived; });
  const std::size_t weight = roots.size() + 3 * (derived + shown.rewrite.added_bases.size());
  const std::size_t safepoints = shown.records().empty() ? 0 : 1;
  const std::size_t score =
      shown.name() == "@main" ? 2 * weight + safepoints : 8 * weight + 2 * safepoints;
  return score * most_values + std::min<std::size_t>(shown.parsed.values.size(), most_values - 1);
}

// The first value that is left out and has a name to ask for it by.
std::string next_value(const ShownFunction& shown) {
  for (const ir::ValueId value : shown.parsed.values.ids()) {
    if (value.index >= most_values && !shown.name(value).empty()) return shown.name(value);
  }
  return "";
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
    const std::string callee = shown.parsed[value].is_call() ? shown.callee(value) : "";
    values.push_back(
        {{"name", printable(shown.name(value))},
         {"line", shown.line(value)},
         {"where", printable(shown.where(value))},
         {"callee", callee.starts_with('@') ? printable(callee) : ""},
         {"look", style_of(shown.look(value)).name},
         {"is_safepoint", shown.parsed[value].is_call() && shown.safepoint_number(value) != 0},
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
                   {"interest", interest_of(shown)},
                   {"has_records", !shown.records().empty()},
                   {"caveat", caveat(shown)},
                   {"excerpts", json_of_excerpts(shown)},
                   {"variables", json_of_variables(shown)},
                   {"blocks", blocks_of(shown)},
                   {"next_value", printable(next_value(shown))},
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
    Focus focus = request.foci[functions.size()];
    focus.is_one_of_many = request.foci.size() > 1;
    functions.push_back(function_of(compilation, stack_map, focus));
    spent += functions.back().dump().size();
  }
  request.foci = request.foci.first(functions.size());
  const std::vector<std::vector<Album>> albums = draw_albums(compilation, request);
  for (std::size_t function = 0; function < albums.size(); ++function) {
    for (std::size_t stage = 0; stage < stages().size(); ++stage) {
      const Album& album = albums[function][stage];
      Json sheets = Json::array();
      for (const auto& [svg, graph, notes, is_partial] : album.sheets) {
        sheets.push_back(
            {{"svg", svg}, {"graph", graph}, {"notes", notes}, {"is_partial", is_partial}});
      }
      functions[function]["albums"][std::string(stages()[stage].name)] = {
          {"sheets", std::move(sheets)}, {"page_count", album.page_count}};
    }
  }
  return functions;
}

// A shell's words have their odd bytes within single quotes. Those that a page can't show, and the
// backquote, which ends code in the script's sentences, are left to `printf` to make.
std::string pasteable(std::string_view words) {
  const bool is_printable = printable(words) == words;
  std::string text;
  for (const unsigned char byte : words) {
    const bool is_odd = !is_printable && byte != '\n' && (byte < ' ' || byte > '~');
    text += is_odd || byte == '`' ? fmt::format(R"x('"$(printf '\{:o}')"')x", byte)
                                  : std::string(1, byte);
  }
  return text;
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

std::string page_data(const Compilation& compilation, const PageRequest& request) {
  const Source& source = *compilation.module.source;
  const CommandWords& words = request.words;
  const bool holds_input = words.is_no_file && source.text().size() < text_budget;
  Json data = {{"path", printable(words.path)},
               {"is_no_file", words.is_no_file},
               {"input_text", holds_input ? Json(source.text()) : Json()},
               {"words",
                {{"input", pasteable(words.input)},
                 {"program", pasteable(words.program)},
                 {"environment", pasteable(words.environment)},
                 {"block", pasteable(words.block)},
                 {"function", pasteable(words.function)},
                 {"run", pasteable(words.run)},
                 {"arguments", pasteable(words.arguments)}}},
               {"next_function", ""},
               {"functions", functions_of(compilation, request)},
               {"function_count", request.foci.size()},
               {"first_stage", request.stage ? request.stage->name : "stackmap"},
               {"run", request.recording ? Json::parse(as_json(*request.recording)) : Json()}};
  if (const std::size_t count = data["functions"].size(); count < request.foci.size()) {
    data["next_function"] = printable(ShownFunction(compilation, request.foci[count]).name());
  }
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
