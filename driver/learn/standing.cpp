#include "driver/learn/standing.h"

#include <fmt/core.h>

#include <optional>
#include <string>

#include "driver/learn/course/texts.h"

namespace rootwalk::driver::learn {

Verdict grade_file(const Workspace& workspace, const Exercise& exercise) {
  const std::optional<std::string> answer = workspace.answer(exercise);
  if (!answer) {
    return {.exercise = &exercise,
            .problem = fmt::format("The file is missing; 'rootwalk learn reset {}' writes it.\n",
                                   exercise.name)};
  }
  Verdict verdict = grade(exercise, *answer);
  workspace.remember(*answer, verdict);
  return verdict;
}

bool is_started(const Workspace& workspace, const Exercise& exercise) {
  const std::optional<std::string> answer = workspace.answer(exercise);
  return answer && !is_untouched(exercise, *answer);
}

Status status_of(const Workspace& workspace, const Exercise& exercise) {
  if (!is_started(workspace, exercise)) return Status::NotStarted;
  const auto known = workspace.recall(exercise, workspace.answer(exercise).value_or(""));
  return known ? *known : grade_file(workspace, exercise).status;
}

const Exercise* next_exercise(const Workspace& workspace) {
  for (const Exercise& exercise : exercises()) {
    if (status_of(workspace, exercise) != Status::Passing) return &exercise;
  }
  return nullptr;
}

}  // namespace rootwalk::driver::learn
