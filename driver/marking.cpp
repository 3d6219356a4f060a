// For instructors: tests that the class hasn't seen, and `rootwalk learn mark`, which grades a
// folder of hand-ins to one table.
#include "driver/marking.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <optional>
#include <utility>

#include "course/drills/sprig/drill.h"
#include "course/workspace.h"
#include "ir/prose.h"
#include "system/messages.h"
#include "system/process.h"
#include "viz/text.h"

namespace rootwalk::driver {
namespace {

namespace fs = std::filesystem;

// By name, and without what editors and archivers leave about.
std::vector<fs::path> entries_of(const fs::path& folder) {
  std::error_code error;
  const fs::directory_iterator entries(folder, error);
  if (error) throw system::cannot("read the folder", folder.string(), error.value());
  std::vector<fs::path> paths;
  for (const fs::directory_entry& entry : entries) {
    const std::string name = entry.path().filename();
    if (!name.starts_with('.') && name != "__MACOSX") paths.push_back(entry.path());
  }
  std::ranges::sort(paths);
  return paths;
}

bool is_folder(const fs::path& path) {
  std::error_code ignored;
  return fs::is_directory(path, ignored);
}

// ---- Finding a student's answers ----

// Unpacking an archive often leaves the answers a folder or two down. Gives the shallowest folders
// that hold any.
std::vector<fs::path> folders_with_answers(const fs::path& hand_in) {
  constexpr int deepest = 3;
  std::vector<fs::path> level{hand_in};
  for (int depth = 0; depth <= deepest; ++depth) {
    std::vector<fs::path> found;
    std::vector<fs::path> below;
    for (const fs::path& folder : level) {
      if (course::Workspace::is_at(folder)) found.push_back(folder);
      for (const fs::path& entry : entries_of(folder)) {
        if (is_folder(entry) && !fs::is_symlink(entry)) below.push_back(entry);
      }
    }
    if (!found.empty()) return found;
    level = std::move(below);
  }
  return {};
}

// A file such as `Liveness.cpp` or `bases (1).cpp` was surely meant to count.
std::string misnamed_files(const fs::path& folder) {
  std::string names;
  for (const fs::path& path : entries_of(folder)) {
    const std::string name = path.filename();
    if (path.extension() != ".cpp" && path.extension() != ".ll") continue;
    if (std::ranges::count(course::exercises(), name, &course::Exercise::file_name) == 0) {
      append(names, name);
    }
  }
  return names.empty() ? "" : "not graded, as no exercise has such a file: " + names;
}

using Answers = std::vector<std::optional<std::string>>;

struct HandIn {
  Answers answers;  // One for each exercise that is marked.
  std::string note;
};

// One hand-in that can't be read must not keep the others from being marked.
HandIn read_hand_in(const fs::path& path, std::span<const course::Exercise* const> exercises) try {
  if (!is_folder(path)) throw Error("not a folder; unpack each hand-in into one of its own");
  const std::vector<fs::path> folders = folders_with_answers(path);
  if (folders.empty()) {
    std::string note = "no answers found";
    append(note, misnamed_files(path), "; ");
    throw Error(note);
  }
  if (folders.size() > 1) {
    const auto name = [&](const fs::path& folder) {
      return folder.lexically_relative(path).string();
    };
    throw Error("answers in several folders: " + comma_separated(folders, name));
  }
  const course::Workspace workspace = course::Workspace::open(folders[0]);
  HandIn hand_in{.note = misnamed_files(folders[0])};
  for (const course::Exercise* exercise : exercises) {
    hand_in.answers.push_back(workspace.answer(*exercise));
  }
  return hand_in;
} catch (const std::exception& error) {
  return {Answers(exercises.size()), error.what()};
}

// ---- The table ----

// As RFC 4180 has it. A spreadsheet would take a student's folder `=1+1` for a formula, so such
// text gets a quote before it.
std::string csv_field(std::string_view bytes) {
  std::string text = viz::printable(bytes);
  const std::size_t first = text.find_first_not_of(' ');
  if (first != text.npos && text.find_first_of("=+-@") == first) text.insert(0, "'");
  if (text.find_first_of(",;\"") == text.npos) return text;
  return '"' + system::replace_all(std::move(text), "\"", "\"\"") + '"';
}

}  // namespace

course::ExtraTests extra_tests(ReportingCompiler& compiler, const Invocation& invocation) {
  course::ExtraTests extra{.seed = invocation.seed};
  if (invocation.programs.empty()) return extra;
  for (const fs::path& path : entries_of(invocation.programs)) {
    if (std::ranges::count(course::program_extensions, path.extension().string()) == 0) continue;
    compiler.read(invocation, path, system::read_file(path));
    extra.programs.push_back({path, compiler.source()->text(), compiler.options().gc});
    course::require_usable_sprig(extra.programs.back());
  }
  if (extra.programs.empty()) {
    throw Error(fmt::format("'{}' holds no programs: no file's name ends in {}",
                            invocation.programs, joined(course::program_extensions, " or ")));
  }
  return extra;
}

std::vector<const course::Exercise*> named_exercises(const Invocation& invocation) {
  std::vector<const course::Exercise*> named;
  for (const std::string& name : invocation.exercises) {
    const course::Exercise* exercise = &course::find_exercise(name);
    if (std::ranges::count(named, exercise) == 0) named.push_back(exercise);
  }
  if (!named.empty()) return named;
  for (const course::Exercise& exercise : course::exercises()) named.push_back(&exercise);
  return named;
}

// It writes nothing in a hand-in, and trusts no verdict that it finds there.
void mark_command(ReportingCompiler& compiler, const Invocation& invocation) {
  const std::vector<const course::Exercise*> exercises = named_exercises(invocation);
  const course::ExtraTests extra = extra_tests(compiler, invocation);
  const fs::path folder = invocation.workspace;
  std::vector<fs::path> hand_ins = entries_of(folder);
  std::erase_if(hand_ins, [](const fs::path& path) { return path.extension() == ".csv"; });
  if (course::Workspace::is_at(folder)) {
    throw Error(
        fmt::format("'{}' holds answers itself; give the folder that has one folder for "
                    "each student",
                    invocation.workspace));
  }
  if (hand_ins.empty()) throw Error(fmt::format("'{}' holds no hand-ins", invocation.workspace));
  const fs::path output = fs::path(invocation.output).filename();
  if (output.extension() == ".cpp" || output.extension() == ".ll") {
    throw Error(
        fmt::format("'{}' is no name for a table, and may be an answer's", invocation.output));
  }

  std::string table = "hand-in,passing";
  for (const course::Exercise* exercise : exercises) append(table, exercise->name, ",");
  table += ",note\n";

  std::map<std::pair<std::string_view, std::string>, course::Status> known;  // Answers recur.
  const system::Progress progress;
  for (const fs::path& path : hand_ins) {
    const std::string name = path.filename();
    const auto [answers, note] = read_hand_in(path, exercises);
    std::vector<course::Status> statuses(exercises.size(), course::Status::NotStarted);
    for (std::size_t index = 0; index < exercises.size(); ++index) {
      const course::Exercise& exercise = *exercises[index];
      const std::optional<std::string>& answer = answers[index];
      if (!answer || is_untouched(exercise, *answer)) continue;
      progress.show(fmt::format("marking {}: {}", viz::printable(name), exercise.name));
      const auto [entry, is_new] = known.try_emplace({exercise.name, *answer});
      if (is_new) entry->second = grade(exercise, *answer, extra).status;
      statuses[index] = entry->second;
    }
    table += fmt::format("{},{}", csv_field(name),
                         std::ranges::count(statuses, course::Status::Passing));
    for (const course::Status status : statuses) append(table, name_of(status), ",");
    table += fmt::format(",{}\n", csv_field(note));
  }
  progress.show("");
  system::write_file(invocation.output, table);
}

}  // namespace rootwalk::driver
