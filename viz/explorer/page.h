// The explorer: one HTML file that holds every stage, every value's story and a recorded run.
//
// The page is its data, as JSON, and a script that shows it; see script/data.js for the one and
// script/main.js for the other. Like the rest of viz/, the script only shows what it is told.
// However large the input, the page keeps to a budget, and says what it left out.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "viz/run/recording.h"
#include "viz/stages.h"

namespace rootwalk::viz {

// What the page was made from, so that the commands it suggests can say the same. All but `path`
// are words for a shell, quoted and joined already.
struct CommandWords {
  std::string path;
  bool is_no_file = false;  // The input came through a pipe. The page offers to save it as `path`.
  std::string input;        // The file, and the options of compiling.
  std::string program;      // For a command that runs it: the same, with all the other inputs.
  std::string environment;  // What comes before `rootwalk`, if anything.
  std::string block;        // --block, if it was given.
  std::string function;     // Likewise.
  std::string run;          // The options of the run.
  std::string arguments;    // The program's, after `--`.
};

struct PageRequest {
  std::span<const Focus> foci;   // The functions to show.
  const Stage* stage = nullptr;  // If not null, no other stage is drawn; all still have their text.
  const Recording* recording = nullptr;  // Null if the program was not run.
  CommandWords words;
  // Runs Graphviz, and gives an SVG for each graph. Without this, the sheets keep their graphs.
  std::function<std::vector<std::string>(std::span<const std::string> graphs)> lay_out;
};

std::string explorer_page(const Compilation& compilation, const PageRequest& request);

// ---- For the playground, which has the script already and lays out pictures as they are seen ----

std::string page_data(const Compilation& compilation, const PageRequest& request);
std::string palette_styles();
std::string compact_svg(std::string_view svg);  // From Graphviz's form to a sheet's.

// ---- What the page is made of, besides listings and stories ----

// The files of styles/ and script/, which the build embeds; see cmake/EmbedExplorer.cmake.
extern const std::string_view page_styles;
extern const std::string_view page_script;

// The pages of one stage's picture of one function.
struct Album {
  struct Sheet {
    std::string svg;
    std::string graph;  // In DOT, in place of the SVG.
    std::vector<std::string> notes;
    bool is_partial = false;
  };
  std::vector<Sheet> sheets;     // The first pages.
  std::uint32_t page_count = 1;  // With those that were left out.
};

// For each focus, an album for each of `stages()`, with as many pages as the budget allows. See
// gallery.cpp.
std::vector<std::vector<Album>> draw_albums(const Compilation& compilation,
                                            const PageRequest& request);

// Some lines of the user's own source. See program.cpp, for this and the next.
struct Excerpt {
  FileId file;
  std::uint32_t first_line = 0;
  std::uint32_t last_line = 0;
  std::vector<ListingLine> lines;  // The first of them, as they are in the file.
  std::string excuse;              // If the file can't be shown, why not.
};

// The function's own lines come first, and then those of the functions that were inlined into it.
std::vector<Excerpt> excerpts(const ShownFunction& shown, std::size_t most_lines);

struct ShownVariable {
  std::string name;
  SourceLine declared;
  std::uint32_t last_line = 0;  // Of its scope.
  bool holds_references = false;
  // The values of the input that it ever holds, and those among them that were made for it.
  std::vector<ir::ValueId> values;
  std::vector<ir::ValueId> own_values;
};

// In the order of their declarations.
std::vector<ShownVariable> variables_of(const ShownFunction& shown);

// A taught algorithm, replayed from its account. Each is told in the same way, so the page needs
// only one player: a table that starts empty, and steps that each fill in some of its cells and say
// why.
struct Walkthrough {
  struct Label {
    std::string text;
    ir::ValueId value;  // Of the input.
    Look look = Look::Plain;
  };
  struct Entry {
    std::uint32_t row = 0;
    std::uint32_t column = 0;
    Label label;
    std::string reason;
  };
  struct Step {
    std::string title;
    std::vector<Entry> entries;
  };

  std::string name;  // For links.
  std::string title;
  std::string_view stage;  // The one that shows the result.
  std::string idea;
  bool moves_along_rows = false;  // An entry replaces the one before it in its row.
  std::vector<Label> rows;
  std::vector<Label> columns;
  std::vector<Step> steps;
  std::size_t left_out = 0;  // Entries for which the table has no room.
  std::string excuse;        // Shown if there are no steps, to say why.
};

// Liveness, the base lattice, and slot assignment under each policy. See walkthrough.cpp.
std::vector<Walkthrough> walkthroughs(const ShownFunction& shown);

}  // namespace rootwalk::viz
