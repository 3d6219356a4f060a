#include "course/workspace.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "system/messages.h"
#include "system/process.h"

namespace rootwalk::course {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view marker = "rootwalk-workspace";
constexpr std::string_view format = "format 1";

std::string note_path(const Exercise& exercise, std::string_view kind) {
  return fmt::format(".rootwalk/{}.{}", exercise.name, kind);
}

// A verdict holds only for this very answer, this version of the tool and this course.
std::string verdict_note(Status status, const std::string& answer) {
  std::uint64_t course = 0;
  for (const Material& file : all_material()) course += stable_hash(file.text);
  return fmt::format("{} {} {:016x}\n{}", name_of(status), ROOTWALK_VERSION, course, answer);
}

// An editor may add a byte-order mark, or save as UTF-16.
std::optional<std::string> as_utf8(const std::optional<std::string>& bytes) {
  if (!bytes) return std::nullopt;
  try {
    return Source("", *bytes).text();
  } catch (const Error&) {
    return bytes;  // It is no text at all, as grading it will show.
  }
}

}  // namespace

Workspace::Workspace(const std::string& folder)
    : prefix_(folder.empty() || folder.ends_with('/') ? folder : folder + '/') {}

Workspace Workspace::open(const std::string& folder) {
  Workspace workspace(folder);
  if (folder.empty()) {
    for (fs::path above = fs::current_path(); !workspace.has(marker) && above.has_relative_path();
         above = above.parent_path()) {
      workspace.prefix_ += "../";
    }
  }
  const std::optional<std::string> text = as_utf8(workspace.read(marker));
  if (!text && !folder.empty() && is_at(folder)) return workspace;
  if (!text) {
    throw Error(fmt::format(
        "{}; go to one, or make one with 'rootwalk learn init FOLDER'",
        folder.empty() ? "you are not in a workspace" : "'" + folder + "' is not a workspace"));
  }
  if (text->substr(0, text->find_first_of("\r\n")) != format) {
    throw Error(fmt::format("'{}' does not say '{}'; the workspace needs a later rootwalk",
                            workspace.path(marker), format));
  }
  return workspace;
}

bool Workspace::is_at(const std::string& folder) {
  const Workspace workspace(folder);
  const auto has_answer = [&](const Exercise& each) { return workspace.has(each.file_name()); };
  return workspace.has(marker) || std::ranges::any_of(exercises(), has_answer);
}

std::size_t Workspace::create(const std::string& folder) {
  if (folder.empty()) throw Error("the folder's name is empty");
  const Workspace workspace(folder);
  if (workspace.has(marker)) open(folder);  // Only to refuse a later format.
  std::size_t added = 0;
  const auto add = [&](std::string_view file, std::string_view text) {
    if (workspace.has(file)) return;
    workspace.write(file, text);
    ++added;
  };
  add(marker, fmt::format("{}\n", format));
  add("README.md", material("tutorials/exercises/workspace.md"));
  add("compile_flags.txt", "-xc++\n-std=c++20\n-Iinclude\n");
  add(".gitignore", "/.rootwalk/\n/failures/\n");
  for (const auto& [path, text] : public_headers()) add(fmt::format("include/{}", path), text);
  for (const Exercise& exercise : exercises()) add(exercise.file_name(), starting_text(exercise));
  return added;
}

std::optional<std::string> Workspace::answer(const Exercise& exercise) const {
  return as_utf8(read(exercise.file_name()));
}

std::string Workspace::reset(const Exercise& exercise) const {
  const std::string start = starting_text(exercise);
  std::string backup;
  if (const auto work = read(exercise.file_name()); work && *work != start) {
    for (int number = 1; backup.empty() || has(backup); ++number) {
      backup = fmt::format("backups/{}-{}", number, exercise.file_name());
    }
    write(backup, *work);
  }
  write(exercise.file_name(), start);
  return backup.empty() ? backup : path(backup);
}

bool Workspace::is_started(const Exercise& exercise) const {
  const std::optional<std::string> text = answer(exercise);
  return text && !is_untouched(exercise, *text);
}

Verdict Workspace::grade(const Exercise& exercise, const ExtraTests& extra) const {
  const std::optional<std::string> text = answer(exercise);
  if (!text) {
    return {.exercise = &exercise,
            .problem = fmt::format(
                "The file is missing; 'rootwalk learn init {}' adds every file that is.\n",
                prefix_.empty() ? "." : system::shell_word(prefix_))};
  }
  Verdict verdict = course::grade(exercise, *text, extra);
  if (extra.empty())
    try_to_write(note_path(exercise, "verdict"), verdict_note(verdict.status, *text));
  return verdict;
}

Status Workspace::status(const Exercise& exercise) const {
  if (!is_started(exercise)) return Status::NotStarted;
  const std::string text = answer(exercise).value_or("");
  const std::optional<std::string> note = read(note_path(exercise, "verdict"));
  for (const Status status : {Status::Failing, Status::Passing}) {
    if (note == verdict_note(status, text)) return status;
  }
  return grade(exercise).status;
}

const Exercise* Workspace::next_exercise() const {
  for (const Exercise& exercise : exercises()) {
    if (!exercise.is_optional && status(exercise) != Status::Passing) return &exercise;
  }
  return nullptr;
}

Workspace::Evidence Workspace::save_failure(const Verdict& verdict) const {
  for (const char* extension : {"ll", "svg", "dot"}) {
    std::error_code ignored;
    fs::remove(path(failure_path(*verdict.exercise, extension)), ignored);
  }
  const auto save = [&](std::string_view extension, const std::string& text) {
    const std::string file = failure_path(*verdict.exercise, extension);
    return !text.empty() && try_to_write(file, text) ? path(file) : "";
  };
  Evidence evidence{.program = save("ll", verdict.program)};
  if (verdict.picture.dot.empty()) return evidence;
  try {
    evidence.picture = save("svg", system::lay_out_one(verdict.picture.dot, "svg"));
  } catch (const Error&) {
    evidence.picture = save("dot", verdict.picture.dot);  // Grading must work without Graphviz.
  }
  return evidence;
}

std::size_t Workspace::count_hint(const Exercise& exercise) const {
  const std::string file = note_path(exercise, "hints");
  // The file holds one stroke for each time of asking.
  const std::string tally = read(file).value_or("") + '|';
  write(file, tally);
  return tally.size();
}

std::optional<std::string> Workspace::read(std::string_view file) const {
  std::error_code ignored;
  if (!fs::is_regular_file(path(file), ignored)) return std::nullopt;
  return system::read_file(path(file));
}

void Workspace::write(std::string_view file, std::string_view text) const {
  system::write_file_and_its_folders(path(file), text);
}

// A workspace that has been handed in may be read-only, and can still be graded.
bool Workspace::try_to_write(std::string_view file, std::string_view text) const {
  try {
    write(file, text);
    return true;
  } catch (const Error&) {
    return false;
  }
}

bool Workspace::has(std::string_view file) const {
  std::error_code ignored;
  return fs::exists(fs::symlink_status(path(file), ignored));
}

}  // namespace rootwalk::course
