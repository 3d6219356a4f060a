// The page's pictures: as many as its budget allows, laid out by Graphviz and made small.

#include <utility>

#include "ir/prose.h"
#include "viz/explorer/page.h"

namespace rootwalk::viz {
namespace {

// A page of a picture is charged the bytes of its graph, since both the size of its SVG and
// Graphviz's time grow with those. It is also charged for each value of its function, because
// drawing any one page looks at them all.
constexpr std::size_t budget = 7'000'000;
constexpr std::size_t cost_of_a_value = 4;

struct Abbreviation {
  std::string_view from;
  std::string_view to;
};

// The attributes that are dropped here are the defaults of styles/stages.css.
// Text in the SVG has its quotes and brackets escaped, so it can't match any of these.
constexpr Abbreviation abbreviations[] = {
    {R"( text-anchor="start")", ""},
    {R"( font-family="Courier,monospace")", ""},
    {R"( font-family="Helvetica,sans-Serif")", " class='prose'"},
    {R"( font-size="10.00")", ""},
    {R"( stroke="transparent")", ""},
    {R"(<a xlink:href="#v)", "<g data-v='"},
    {"<a", "<g"},
    {"</a>", "</g>"},
    {"\"", "'"},  // Shorter in JSON.
};

void drop_attribute(std::string& line, std::string_view opening) {
  const std::size_t start = line.find(opening);
  if (start == std::string::npos) return;
  line.erase(start, line.find('"', start + opening.size()) + 1 - start);
}

std::string compact_line(std::string line) {
  const bool is_invisible = line.starts_with("<!--") || line.starts_with("<title>") ||
                            line.find(R"(font-size="1.00")") != std::string::npos;
  if (is_invisible) return "";
  drop_attribute(line, R"( id=")");
  drop_attribute(line, R"( xlink:title=")");
  for (const auto& [from, to] : abbreviations) {
    for (std::size_t at = 0; (at = line.find(from, at)) != std::string::npos; at += to.size()) {
      line.replace(at, from.size(), to);
    }
  }
  return line;
}

}  // namespace

// Also turns Graphviz's links into what the script follows: `#v12` becomes `<g data-v='12'>`.
std::string compact_svg(std::string_view svg) {
  std::string result;
  for (const std::string_view line : split(svg.substr(svg.find("<svg")), "\n")) {
    result += compact_line(std::string(line));
  }
  return result;
}

// Every album gets its first page before any gets its second: `turns` is a queue, and a page that
// is drawn puts the next one at its end.
std::vector<std::vector<Album>> draw_albums(const Compilation& compilation,
                                            const PageRequest& request) {
  std::vector albums(request.foci.size(), std::vector<Album>(stages().size()));
  struct Turn {
    Focus focus;
    const Stage* stage = nullptr;
    Album* album = nullptr;
  };
  std::vector<Turn> turns;
  for (std::size_t function = 0; function < albums.size(); ++function) {
    for (std::size_t index = 0; index < stages().size(); ++index) {
      const Stage& stage = stages()[index];
      if (!stage.draw || (request.stage && request.stage != &stage)) continue;
      turns.push_back({request.foci[function], &stage, &albums[function][index]});
      turns.back().focus.has_caption = false;
    }
  }

  std::vector<std::string> graphs;
  for (std::size_t spent = 0; graphs.size() < turns.size() && spent < budget;) {
    Turn turn = turns[graphs.size()];
    Picture drawn = picture(compilation, *turn.stage, turn.focus);
    spent += drawn.dot.size() +
             cost_of_a_value * compilation.module.functions[turn.focus.function].values.size();
    turn.album->page_count = drawn.page_count;
    turn.album->sheets.push_back({.notes = std::move(drawn.notes), .is_partial = drawn.is_partial});
    graphs.push_back(std::move(drawn.dot));
    if (++turn.focus.page <= drawn.page_count) turns.push_back(turn);
  }

  const auto files = request.lay_out ? request.lay_out(graphs) : std::vector<std::string>();
  for (std::size_t index = 0; index < graphs.size(); ++index) {
    Album::Sheet& sheet = turns[index].album->sheets[turns[index].focus.page - 1];
    if (request.lay_out) {
      sheet.svg = compact_svg(files[index]);
    } else {
      sheet.graph = std::move(graphs[index]);
    }
  }
  return albums;
}

}  // namespace rootwalk::viz
