// For instructors: tests that the class hasn't seen, and `rootwalk learn mark`, which grades a
// folder of hand-ins to one table.
#include "driver/marking.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <map>
#include <set>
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

// Everything in a hand-in but folders, and but what the tool itself puts in a workspace.
void list_files(const fs::path& folder, int depth, std::vector<fs::path>& files) {
  constexpr int deepest = 4;
  for (const fs::path& path : entries_of(folder)) {
    const fs::path name = path.filename();
    if (name == "backups" || name == "failures" || name == "include") continue;
    if (name == "rootwalk-workspace") course::Workspace::open(folder);  // Refuses a later format.
    if (is_folder(path) && !fs::is_symlink(path) && depth < deepest) {
      list_files(path, depth + 1, files);
    } else {
      files.push_back(path);
    }
  }
}

// A file such as `Liveness.cpp`, `polls.cc` or `bases.cpp.txt` was surely meant to count.
bool looks_like_an_answer(std::string name) {
  for (char& c : name) c = c == '_' ? '-' : std::tolower(static_cast<unsigned char>(c));
  for (const char* end : {".cpp", ".ll", ".zip", ".tar", ".gz", ".tgz", ".7z", ".rar"}) {
    if (name.ends_with(end)) return true;
  }
  return std::ranges::any_of(course::exercises(), [&](const course::Exercise& exercise) {
    return name.starts_with(fmt::format("{}.", exercise.name));
  });
}

struct HandIn {
  std::map<std::string_view, std::string> answers;  // Those that were started, by exercise.
  std::string note;
};

// Unpacking an archive often leaves the answers a folder or two down, and a student may keep some
// beside an untouched workspace. So an answer counts wherever it lies, if it has no rival.
void find_answer(const course::Exercise& exercise, const fs::path& top,
                 std::span<const fs::path> files, HandIn& hand_in) {
  std::set<std::string> answers;
  std::string places;
  for (const fs::path& path : files) {
    if (path.filename() != exercise.file_name()) continue;
    const std::string place = path.lexically_relative(top);
    try {
      const auto text = course::Workspace::open(path.parent_path()).answer(exercise);
      if (!text) throw Error("it is no plain file");
      if (!is_untouched(exercise, *text) && answers.insert(*text).second) append(places, place);
    } catch (const Error&) {
      append(hand_in.note, "cannot read " + place, "; ");
    }
  }
  if (answers.size() == 1) hand_in.answers.emplace(exercise.name, *answers.begin());
  if (answers.size() > 1) append(hand_in.note, "not graded, as they differ: " + places, "; ");
}

// One hand-in that can't be read must not keep the others from being marked.
HandIn read_hand_in(const fs::path& top, std::span<const course::Exercise* const> exercises) try {
  if (!is_folder(top)) throw Error("not a folder; unpack each hand-in into one of its own");
  std::vector<fs::path> files;
  list_files(top, 0, files);
  HandIn hand_in;
  for (const course::Exercise* exercise : exercises) find_answer(*exercise, top, files, hand_in);
  if (hand_in.answers.empty() && hand_in.note.empty()) hand_in.note = "no answers found";

  std::string misnamed;
  for (const fs::path& path : files) {
    const std::string name = path.filename();
    if (std::ranges::count(course::exercises(), name, &course::Exercise::file_name) != 0) continue;
    if (looks_like_an_answer(name)) append(misnamed, path.lexically_relative(top).string());
  }
  if (!misnamed.empty()) {
    append(hand_in.note, "not graded, as no exercise has such a file: " + misnamed, "; ");
  }
  return hand_in;
} catch (const std::exception& error) {
  return {.note = error.what()};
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

// ---- The instructor's programs ----

// A program that won't parse is reported at once, at its own lines, even if no answer gets to it.
// That also catches a misspelt name: `writeir.a.ll` calls a function that it doesn't have.
void refuse_fragment(const course::ExtraProgram& program) {
  if (course::exercise_of(program)) return;
  const auto source =
      std::make_shared<const Source>(program.path, course::with_support(program.text));
  pipeline::Work work{
      .source = source, .options = {.gc = program.gc}, .goal = {.last = pipeline::Phase::Passes}};
  try {
    pipeline::compile(work);
  } catch (const Error& error) {
    Diagnostics faults = error.diagnostics();
    // Past its end lies support.ll, which is not the instructor's.
    for (Diagnostic& fault : faults) {
      if (!fault.position || fault.position.index <= program.text.size()) continue;
      fault.position = {};
      fault.text.insert(0, "past its end, where support.ll is added: ");
    }
    throw Error(fmt::format("'{}' is no whole program:\n{}", program.path,
                            system::render_messages(source.get(), faults)));
  }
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
    if (path.extension() != ".sprig") refuse_fragment(extra.programs.back());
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
  const fs::path place = fs::absolute(invocation.output).parent_path();
  if (!is_folder(place)) throw system::cannot("write", invocation.output, ENOENT);  // Say so early.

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
      const auto answer = answers.find(exercise.name);
      if (answer == answers.end()) continue;
      progress.show(fmt::format("marking {}: {}", viz::printable(name), exercise.name));
      const auto [entry, is_new] = known.try_emplace(*answer);
      if (is_new) entry->second = grade(exercise, answer->second, extra).status;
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
