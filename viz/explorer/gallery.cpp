#include "viz/explorer/gallery.h"

#include "viz/explorer/compact_svg.h"

namespace rootwalk::viz {
namespace {

// A picture costs the bytes of its graph, which tell both its SVG's size and Graphviz's time, and
// something for each value of its function, all of which are looked at to draw any page.
constexpr std::size_t budget = 7'000'000;
constexpr std::size_t cost_of_a_value = 4;

}  // namespace

// Every album gets its first page before any gets its second.
std::vector<std::vector<Album>> draw_albums(const pipeline::Compilation& compilation,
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
    turn.album->sheets.push_back({"", std::move(drawn.notes)});
    graphs.push_back(std::move(drawn.dot));
    if (++turn.focus.page <= drawn.page_count) turns.push_back(turn);
  }

  const std::vector<std::string> files = request.lay_out(graphs);
  for (std::size_t index = 0; index < files.size(); ++index) {
    turns[index].album->sheets[turns[index].focus.page - 1].svg = compact_svg(files[index]);
  }
  return albums;
}

}  // namespace rootwalk::viz
