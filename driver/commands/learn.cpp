#include "driver/commands/learn.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "driver/learn/report.h"
#include "driver/learn/text.h"
#include "driver/system/files.h"

namespace rootwalk::driver::learn {
namespace {

constexpr std::string_view all_done = "Every exercise passes. Well done!\n";

void say(std::string_view text) { write_file("-", text); }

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

// Grades only an answer that it hasn't seen before.
Status status_of(const Workspace& workspace, const Exercise& exercise) {
  if (!is_started(workspace, exercise)) return Status::NotStarted;
  const auto known = workspace.recall(exercise, workspace.answer(exercise).value_or(""));
  return known ? *known : grade_file(workspace, exercise).status;
}

// The first that doesn't pass, or null.
const Exercise* next_exercise(const Workspace& workspace) {
  for (const Exercise& exercise : exercises()) {
    if (status_of(workspace, exercise) != Status::Passing) return &exercise;
  }
  return nullptr;
}

const Exercise* chosen_exercise(const Workspace& workspace, const Invocation& invocation) {
  return invocation.exercise.empty() ? next_exercise(workspace)
                                     : &find_exercise(invocation.exercise);
}

std::string explain_and_save(const Workspace& workspace, const Verdict& verdict) {
  return explain(verdict, workspace, workspace.save_failure(verdict));
}

std::string what_next(const Workspace& workspace) {
  const Exercise* next = next_exercise(workspace);
  if (!next) return std::string(all_done);
  return fmt::format("Next: {}, with chapter {}.\n", workspace.path(next->file_name()),
                     next->chapter);
}

std::string check_one(const Workspace& workspace, const Verdict& verdict) {
  return explain_and_save(workspace, verdict) +
         (verdict.status == Status::Passing ? what_next(workspace) : "");
}

std::vector<std::optional<std::string>> all_answers(const Workspace& workspace) {
  std::vector<std::optional<std::string>> answers;
  for (const Exercise& exercise : exercises()) answers.push_back(workspace.answer(exercise));
  return answers;
}

}  // namespace

void init_command(ReportingCompiler& /*compiler*/, const Invocation& invocation) {
  const std::size_t added = Workspace::create(invocation.workspace);
  say(
      fmt::format("Added {} files to {}, and replaced none. To begin, go there and run:\n\n"
                  "  rootwalk learn list     to see the {} exercises\n"
                  "  rootwalk learn watch    to have each answer graded as you save it\n",
                  added, invocation.workspace, exercises().size()));
}

void list_command(ReportingCompiler& /*compiler*/, const Invocation& invocation) {
  const Workspace workspace = Workspace::open(invocation.workspace);
  std::vector<Verdict> verdicts;
  for (const Exercise& exercise : exercises()) {
    verdicts.push_back({&exercise, status_of(workspace, exercise)});
  }
  say(invocation.json ? as_json(verdicts) : as_table(verdicts) + what_next(workspace));
}

void check_command(ReportingCompiler& /*compiler*/, const Invocation& invocation) {
  const Workspace workspace = Workspace::open(invocation.workspace);
  std::vector<std::string> answers;
  for (const Exercise& exercise : exercises())
    answers.push_back(workspace.path(exercise.file_name()));
  refuse_to_overwrite(invocation.output, answers);

  // What a workspace remembers may have been forged, so a verdict from here never rests on it.
  std::vector<Verdict> verdicts;
  if (invocation.all) {
    for (const Exercise& exercise : exercises()) {
      verdicts.push_back(is_started(workspace, exercise) ? grade_file(workspace, exercise)
                                                         : Verdict{&exercise});
    }
  } else if (const Exercise* exercise = chosen_exercise(workspace, invocation)) {
    verdicts.push_back(grade_file(workspace, *exercise));
  }

  std::string text;
  if (invocation.json || invocation.junit) {
    text = invocation.json ? as_json(verdicts) : as_junit(verdicts);
  } else if (invocation.all) {
    for (const Verdict& verdict : verdicts) {
      if (verdict.status == Status::Failing) text += explain_and_save(workspace, verdict) + '\n';
    }
    text += as_table(verdicts);
  } else {
    text = verdicts.empty() ? std::string(all_done) : check_one(workspace, verdicts[0]);
  }
  write_file(invocation.output, text);
  const auto passes = [](const Verdict& verdict) { return verdict.status == Status::Passing; };
  if (!std::ranges::all_of(verdicts, passes)) std::exit(bad_input);
}

void watch_command(ReportingCompiler& /*compiler*/, const Invocation& invocation) {
  const Workspace workspace = Workspace::open(invocation.workspace);
  const auto show = [&](const Exercise* exercise) {
    if (isatty(STDOUT_FILENO)) say("\33[H\33[2J");
    if (exercise) say(fmt::format("Checking {} ...\n", exercise->file_name()));
    say(exercise ? check_one(workspace, grade_file(workspace, *exercise)) : std::string(all_done));
    say("\nWatching for a saved answer. Ctrl-C stops.\n");
  };

  // Reading a few small files costs nothing, and works with every editor and file system.
  auto seen = all_answers(workspace);
  show(chosen_exercise(workspace, invocation));
  for (;;) {
    usleep(200'000);
    const auto now = all_answers(workspace);
    for (std::size_t index = 0; index < now.size(); ++index) {
      // Some editors empty a file or take it away for a moment as they save.
      if (!now[index] || now[index]->empty() || now[index] == seen[index]) continue;
      seen[index] = now[index];
      show(&exercises()[index]);
    }
  }
}

void hint_command(ReportingCompiler& /*compiler*/, const Invocation& invocation) {
  const Workspace workspace = Workspace::open(invocation.workspace);
  const Exercise* exercise = chosen_exercise(workspace, invocation);
  if (!exercise) return say(all_done);
  const std::vector<std::string> all = hints(*exercise);
  const std::size_t shown = std::min(workspace.count_hint(*exercise), all.size());
  for (std::size_t index = 0; index < shown; ++index) {
    say(fmt::format("Hint {} of {} for {}:\n{}\n", index + 1, all.size(), exercise->name,
                    excerpt(all[index], all[index].size(), "  ")));
  }
  say(shown < all.size()
          ? "Ask again for the next.\n"
          : fmt::format("That was the last. To see ours: rootwalk learn solution {}\n",
                        exercise->name));
}

void solution_command(ReportingCompiler& /*compiler*/, const Invocation& invocation) {
  say(solution_text(find_exercise(invocation.exercise)));
}

void reset_command(ReportingCompiler& /*compiler*/, const Invocation& invocation) {
  const Workspace workspace = Workspace::open(invocation.workspace);
  const Exercise& exercise = find_exercise(invocation.exercise);
  const std::string backup = workspace.reset(exercise);
  say(fmt::format("{} is as it was at the start.{}\n", workspace.path(exercise.file_name()),
                  backup.empty() ? "" : " Your work is in " + backup + '.'));
}

}  // namespace rootwalk::driver::learn
