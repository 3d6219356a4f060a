// `rootwalk viz`: one picture in a file, all of them in a folder, or the explorer.
#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "driver/clang.h"
#include "driver/commands.h"
#include "driver/link.h"
#include "driver/recorder.h"
#include "ir/prose.h"
#include "system/messages.h"
#include "system/process.h"
#include "viz/explorer/page.h"
#include "viz/run/recording.h"
#include "viz/stages.h"
#include "viz/text.h"

namespace rootwalk::driver {
namespace {

constexpr std::string_view default_stage = "rewritten";
constexpr std::uint32_t most_pages = 10;  // Of one picture, in a folder.

viz::Focus main_or_first(const pipeline::Compilation& compilation,
                         const std::vector<viz::Focus>& foci) {
  const auto main = std::ranges::find_if(foci, [&](const viz::Focus& focus) {
    return function_name(compilation.module, focus.function) == "main";
  });
  return main == foci.end() ? foci.front() : *main;
}

void write_picture(const std::string& path, const viz::Picture& picture, const std::string& form) {
  system::write_file(path, form == "dot" ? picture.dot : system::lay_out_one(picture.dot, form));
}

// `only` is null if all the stages are to be drawn.
pipeline::Goal goal_to_draw(const viz::Stage* only, const Invocation& invocation) {
  pipeline::Goal goal = only ? goal_for(*only) : pipeline::Goal{.keep = pipeline::Keep::Everything};
  // The root checker needs the final code, whatever is to be drawn.
  if (invocation.compile.verify) goal.last = pipeline::Phase::Emit;
  return goal;
}

void draw_one(ReportingCompiler& compiler, const Invocation& invocation, const std::string& form) {
  const std::string_view usual =
      invocation.compile.target == ir::Target::X64 ? default_stage : "dag";
  const viz::Stage& stage = *viz::find_stage(invocation.stage.empty() ? usual : invocation.stage);
  const pipeline::Compilation& compilation =
      compiler.compile(invocation, goal_to_draw(&stage, invocation)).result;
  const auto foci = find_foci(compilation, invocation.function, invocation.block);
  viz::Focus focus = main_or_first(compilation, foci);
  focus.page = std::max(invocation.page, 1U);

  const viz::Picture picture = viz::picture(compilation, stage, focus);
  write_picture(invocation.output, picture, form);
  if (foci.size() > 1 || invocation.stage.empty()) {
    compiler.note(fmt::format("drew the stage '{}' of @{}; choose with --stage and --function",
                              stage.name, function_name(compilation.module, focus.function)));
  }
  if (picture.page_count > 1 && invocation.page == 0) {
    compiler.note(fmt::format("drew page 1 of {}; choose with --page", picture.page_count));
  }
}

// Two functions may want the same file: @a.b and @a_b both become `a_b`, and some file systems take
// `Main` for `main`. Then the later one gets a number too, as in `a_b-2`. That can't clash in turn,
// since a safe name has no dash.
std::string unused_stem(std::string_view function, std::multiset<std::string>& used) {
  std::string stem = system::safe_file_name(function);
  std::string folded = stem;
  for (char& c : folded) c = static_cast<char>(std::tolower(c));
  const bool is_taken = used.contains(folded);
  used.insert(folded);
  return is_taken ? fmt::format("{}-{}", stem, used.size()) : stem;
}

// The files that are to go in a folder.
struct Sheaf {
  std::vector<std::string> paths;
  std::vector<std::string> graphs;
  bool lacks_pages = false;
};

// Adds the page that was asked for, or else the first few. Files are called
// `main.04-rewritten.svg`, so that a listing has them in the pipeline's order.
void add_pages(Sheaf& sheaf, const pipeline::Compilation& compilation, const viz::Stage& stage,
               viz::Focus focus, const std::string& stem, std::uint32_t only_page) {
  const auto stage_number = &stage - viz::stages().data() + 1;
  const auto add = [&](std::uint32_t page) {
    focus.page = page;
    viz::Picture picture = viz::picture(compilation, stage, focus);
    sheaf.graphs.push_back(std::move(picture.dot));
    sheaf.paths.push_back(fmt::format("{}.{:02}-{}{}.svg", stem, stage_number, stage.name,
                                      page > 1 ? fmt::format(".{}", page) : ""));
    return picture.page_count;
  };
  const std::uint32_t page_count = add(std::max(only_page, 1U));
  if (only_page != 0) return;
  for (std::uint32_t page = 2; page <= std::min(page_count, most_pages); ++page) add(page);
  if (page_count > most_pages) sheaf.lacks_pages = true;
}

void draw_all(ReportingCompiler& compiler, const Invocation& invocation) {
  const viz::Stage* only = viz::find_stage(invocation.stage);
  const pipeline::Compilation& compilation =
      compiler.compile(invocation, goal_to_draw(only, invocation)).result;

  Sheaf sheaf;
  std::multiset<std::string> stems;
  for (const viz::Focus& focus : find_foci(compilation, invocation.function, invocation.block)) {
    const std::string stem =
        invocation.output + unused_stem(function_name(compilation.module, focus.function), stems);
    for (const viz::Stage& stage : viz::stages()) {
      if (!stage.draw || (only ? only != &stage : !applies(stage, compilation))) continue;
      add_pages(sheaf, compilation, stage, focus, stem, invocation.page);
    }
  }
  for (const std::string& path : sheaf.paths) system::refuse_to_overwrite(path, invocation.inputs);

  const std::vector<std::string> files = system::lay_out(sheaf.graphs, "svg");
  system::make_folder(invocation.output);
  for (std::size_t index = 0; index < files.size(); ++index) {
    system::write_file(sheaf.paths[index], files[index]);
  }
  if (sheaf.lacks_pages) {
    compiler.note(fmt::format("drew at most {} pages of each picture; choose others with --page",
                              most_pages));
  }
}

// The one of this number, or for 0 the most interesting.
const viz::Collection& choose_collection(const viz::Recording& recording, std::uint32_t number) {
  const viz::Collection* chosen = nullptr;
  for (const viz::Collection& collection : recording.collections) {
    if (!collection.is_finished || (number != 0 && collection.number != number)) continue;
    if (!chosen || collection.interest > chosen->interest) chosen = &collection;
  }
  if (!chosen) throw Error("there is no such collection to draw. " + recording.ending);
  return *chosen;
}

// A page or a picture is of one input: the first that defines the function that is asked for, or
// else @main; failing that, the first in IR or C.
const Program::Input& input_to_draw(const Program& program, const Invocation& invocation) {
  const Program::Input* first = nullptr;
  for (const Program::Input& input : program.inputs()) {
    if (!input.work) continue;
    if (!first || first->work->result.module.functions.empty()) first = &input;
    try {
      find_foci(input.work->result, invocation.function.empty() ? "main" : invocation.function, "");
      return input;
    } catch (const Error&) {
      continue;
    }
  }
  if (!first) throw Error("there is nothing to draw: no input is IR or C");
  return *first;
}

viz::Recording record_program(const Program& program, const pipeline::Work& work,
                              const Invocation& invocation) {
  std::optional<pipeline::Executable> executable;
  std::vector<const pipeline::Work*> simulated;
  try {
    if (invocation.simulates) {
      simulated = program.works_to_simulate();
    } else if (!program.is_one_module()) {
      executable = program.link();
    }
  } catch (const Error& error) {
    return refused_run(error.what());
  }
  const std::vector<std::string> arguments = arguments_for_main(invocation);
  return record_run(
      work, invocation, [&](const auto& options, const auto& observe, const auto& watch) {
        if (invocation.simulates)
          pipeline::simulate_program(simulated, arguments, options, observe, &work, watch);
        if (executable) pipeline::run_program(*executable, arguments, options, observe, &work);
        pipeline::run_program(work, arguments, options, observe);
      });
}

void draw_heap(ReportingCompiler& compiler, const Invocation& invocation, const std::string& form) {
  const Program program(compiler, invocation, pipeline::Keep::Accounts);
  const pipeline::Work& work = *input_to_draw(program, invocation).work;
  const auto foci = find_foci(work.result, invocation.function, invocation.block);
  const viz::Recording recording = record_program(program, work, invocation);
  const viz::Collection& chosen = choose_collection(recording, invocation.collection);
  write_picture(invocation.output,
                viz::heap_picture(work.result, main_or_first(work.result, foci), recording, chosen),
                form);
}

std::string word_for_file(const std::string& path) {
  return system::shell_word((path.starts_with('-') && path != "-" ? "./" : "") + path);
}

viz::CommandWords words_of(const Invocation& invocation, const std::string& drawn) {
  viz::CommandWords words{.path = drawn};
  // Standard input and a pipe can't be read again, and /dev/stdin is another file to each process.
  std::error_code ignored;
  words.is_no_file = words.path == "-" || words.path.starts_with("/dev/std") ||
                     words.path.starts_with("/dev/fd/") ||
                     !std::filesystem::is_regular_file(words.path, ignored);
  if (words.is_no_file) words.path = "input.ll";
  words.input = word_for_file(words.path);
  for (const std::string& path : invocation.inputs) {
    append(words.program, path == drawn ? words.input : word_for_file(path), " ");
  }
  for (const std::string& word : invocation.libraries) {
    append(words.program, system::shell_word(word), " ");
  }
  for (const std::string& word : invocation.compile_words) append(words.input, word, " ");
  for (const std::string& word : invocation.compile_words) append(words.program, word, " ");
  for (const std::string& word : invocation.clang_words) {
    if (is_c_file(drawn)) append(words.input, word, " ");
    append(words.program, word, " ");
  }

  const char* clang = std::getenv("ROOTWALK_CLANG");
  if (clang && *clang && std::ranges::any_of(invocation.inputs, is_c_file)) {
    words.environment = "ROOTWALK_CLANG=" + system::shell_word(clang);
  }
  if (!invocation.block.empty()) words.block = system::shell_word("--block=" + invocation.block);
  if (!invocation.function.empty()) {
    words.function = system::shell_word("--function=" + invocation.function);
  }
  if (invocation.stress == 0) words.run = "--gc-stress";  // A recorded run is always under stress.
  for (const std::string& word : invocation.run_words) append(words.run, word, " ");
  for (const std::string& argument : invocation.program_arguments) {
    append(words.arguments, system::shell_word(argument), " ");
  }
  return words;
}

void write_page(const pipeline::Work& work, const std::vector<viz::Focus>& foci,
                const viz::Recording* recording, const std::string& path,
                const Invocation& invocation) {
  const viz::PageRequest request{
      foci, viz::find_stage(invocation.stage), recording, words_of(invocation, path),
      [](std::span<const std::string> graphs) { return system::lay_out(graphs, "svg"); }};
  system::write_file(invocation.output, viz::explorer_page(work.result, request));
}

void make_page(ReportingCompiler& compiler, const Invocation& invocation) {
  if (!invocation.records_run) {
    const pipeline::Work& work = compiler.compile(invocation, {.keep = pipeline::Keep::Everything});
    const auto foci = find_foci(work.result, invocation.function, invocation.block);
    return write_page(work, foci, nullptr, invocation.inputs.front(), invocation);
  }
  const Program program(compiler, invocation, pipeline::Keep::Everything);
  const Program::Input& drawn = input_to_draw(program, invocation);
  const auto foci = find_foci(drawn.work->result, invocation.function, invocation.block);
  viz::Recording recording = record_program(program, *drawn.work, invocation);
  const std::string ending = recording.ending;
  if (program.inputs().size() > 1) {
    recording.ending += fmt::format(" The program has {} inputs, and this page has the code of {}.",
                                    program.inputs().size(), viz::printable(drawn.path));
  }
  write_page(*drawn.work, foci, &recording, drawn.path, invocation);
  const auto is_drawable = [](const Program::Input& input) { return input.work != nullptr; };
  if (std::ranges::count_if(program.inputs(), is_drawable) > 1) {
    compiler.note(
        fmt::format("drew the code of '{}'; choose another input's with --function", drawn.path));
  }
  if (recording.has_failed) compiler.note(ending);
}

void draw(ReportingCompiler& compiler, const Invocation& invocation, const std::string& form) {
  if (form == "/") {
    draw_all(compiler, invocation);
  } else if (form == "html") {
    make_page(compiler, invocation);
  } else if (invocation.stage == viz::heap_stage.name) {
    draw_heap(compiler, invocation, form);
  } else {
    draw_one(compiler, invocation, form);
  }
}

// Draws what the root checker finds, after --verify has failed. An earlier check may have stopped
// the pipeline before the root checker ran, so this compiles again without those checks.
void draw_fault(const ReportingCompiler& compiler, const Invocation& invocation,
                const std::string& form) {
  pipeline::Work work{.source = compiler.source(),
                      .options = compiler.options(),
                      .goal = {.keep = pipeline::Keep::Accounts}};
  work.options.verify = false;
  compile(work);
  try {
    pipeline::check_roots(work.result);
  } catch (const verify::RootError& error) {
    const bool is_folder = form == "/";
    const std::string path = invocation.output + (is_folder ? "fault.svg" : "");
    system::refuse_to_overwrite(path, invocation.inputs);
    if (is_folder) system::make_folder(invocation.output);
    write_picture(path, viz::picture_of_fault(work.result, error), is_folder ? "svg" : form);
    compiler.note(fmt::format("drew what the root checker found in '{}'", path));
  }
}

}  // namespace

std::string_view picture_form(std::string_view output) {
  if (output.ends_with('/')) return "/";
  if (output == "-") return "dot";
  for (const std::string_view ending : {".html", ".dot", ".svg", ".png", ".pdf"}) {
    if (output.ends_with(ending)) return ending.substr(1);
  }
  return {};
}

void viz_command(ReportingCompiler& compiler, const Invocation& invocation) {
  const std::string form(picture_form(invocation.output));
  try {
    draw(compiler, invocation, form);
  } catch (const Error&) {
    if (invocation.compile.verify && compiler.source() && form != "html" &&
        invocation.compile.target == ir::Target::X64) {
      draw_fault(compiler, invocation, form);
    }
    throw;
  }
}

}  // namespace rootwalk::driver
