// A learner's folder. Its format is a promise: see docs/exercises.md.
//
//     rootwalk-workspace     "format 1", which marks the folder as one
//     NAME.cpp, NAME.ll      the answers; nothing but `reset` ever replaces one
//     backups/               what `reset` replaced
//     include/               copies of the steps' headers, for the learner and the editor; grading
//                            uses the tool's own, so copies from an earlier tool do no harm
//     failures/              each exercise's latest failing program, and its picture
//     .rootwalk/             the hints seen and the latest verdicts; may be deleted
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "course/grader.h"

namespace rootwalk::course {

class Workspace {
 public:
  // The folder given, or if that is "", the current one or the nearest above it. Throws if it is no
  // workspace, or is one of a later format.
  static Workspace open(const std::string& folder);
  // Whether the folder is one. A hand-in may hold nothing but answers, and then counts as format 1.
  static bool is_at(const std::string& folder);
  // Adds whichever of a workspace's files the folder lacks. Returns how many those were.
  static std::size_t create(const std::string& folder);

  // As the user would write it, from the current folder.
  std::string path(std::string_view file) const { return prefix_ + std::string(file); }

  // In plain UTF-8, however it was saved. Nothing if it is missing.
  std::optional<std::string> answer(const Exercise& exercise) const;
  // Returns where the answer was saved, or "" if there was nothing to save.
  std::string reset(const Exercise& exercise) const;

  bool is_started(const Exercise& exercise) const;

  // Grades the answer afresh. Remembers the result, unless there are extra tests.
  Verdict grade(const Exercise& exercise, const ExtraTests& extra = {}) const;
  // These two trust what is remembered, and grade only an answer that has changed since.
  Status status(const Exercise& exercise) const;
  const Exercise* next_exercise() const;  // The first that is asked for and doesn't pass.

  struct Evidence {
    std::string program;  // Paths; each is empty if the file wasn't written.
    std::string picture;
  };
  // Replaces the exercise's files in failures/.
  Evidence save_failure(const Verdict& verdict) const;

  // Returns how many hints have been asked for, this time included.
  std::size_t count_hint(const Exercise& exercise) const;

 private:
  explicit Workspace(const std::string& folder);

  std::optional<std::string> read(std::string_view file) const;
  void write(std::string_view file, std::string_view text) const;
  bool try_to_write(std::string_view file, std::string_view text) const;
  bool has(std::string_view file) const;

  std::string prefix_;  // Empty, or ends in a slash.
};

}  // namespace rootwalk::course
