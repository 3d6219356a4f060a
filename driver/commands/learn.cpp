#include "driver/commands/learn.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <cstdlib>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "driver/learn/course/texts.h"
#include "driver/learn/report.h"
#include "driver/learn/standing.h"
#include "driver/learn/workspace.h"
#include "driver/system/files.h"
#include "driver/system/progress.h"
#include "driver/text/excerpt.h"

namespace rootwalk::driver::learn {
namespace {

constexpr std::string_view all_done = "Every exercise passes. Well done!\n";
constexpr std::string_view clear_screen = "\33[H\33[2J";
constexpr std::chrono::milliseconds time_between_looks{200};

void say(std::string_view text) { write_file("-", text); }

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

std::string explain_and_advise(const Workspace& workspace, const Verdict& verdict) {
  return explain_and_save(workspace, verdict) +
         (verdict.status == Status::Passing ? what_next(workspace) : "");
}

// What a workspace remembers may have been forged, so these verdicts never rest on it.
std::vector<Verdict> grade_all(const Workspace& workspace,
                               const std::function<void(const Verdict&)>& on_verdict) {
  std::vector<Verdict> verdicts;
  for (const Exercise& exercise : exercises()) {
    Verdict verdict{&exercise};
    if (is_started(workspace, exercise)) {
      const Progress progress;
      progress.show("checking " + exercise.file_name());
      verdict = grade_file(workspace, exercise);
    }
    on_verdict(verdict);
    verdicts.push_back(std::move(verdict));
  }
  return verdicts;
}

std::vector<Verdict> grade_chosen(const Workspace& workspace, const Invocation& invocation) {
  const Exercise* exercise = chosen_exercise(workspace, invocation);
  if (!exercise) return {};
  return {grade_file(workspace, *exercise)};
}

std::string explain_failures(const Workspace& workspace, std::span<const Verdict> verdicts) {
  std::string text;
  for (const Verdict& verdict : verdicts) {
    if (verdict.status == Status::Failing) text += '\n' + explain_and_save(workspace, verdict);
  }
  return text;
}

void refuse_to_overwrite_answers(const Workspace& workspace, const std::string& output) {
  std::vector<std::string> answers;
  for (const Exercise& exercise : exercises()) {
    answers.push_back(workspace.path(exercise.file_name()));
  }
  refuse_to_overwrite(output, answers);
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
  if (invocation.json) return say(as_json(verdicts));
  for (const Verdict& verdict : verdicts) say(table_row(verdict));
  say(table_totals(verdicts) + what_next(workspace));
}

void check_command(ReportingCompiler& /*compiler*/, const Invocation& invocation) {
  const Workspace workspace = Workspace::open(invocation.workspace);
  refuse_to_overwrite_answers(workspace, invocation.output);

  // Grading every answer takes a while. So each row of the table is printed as soon as it is known,
  // unless it goes to a file, which is written whole or not at all.
  std::string text;
  const auto add_row = [&](const Verdict& verdict) {
    if (invocation.json || invocation.junit) return;
    text += table_row(verdict);
    if (invocation.output == "-") say(std::exchange(text, ""));
  };
  const std::vector<Verdict> verdicts =
      invocation.all ? grade_all(workspace, add_row) : grade_chosen(workspace, invocation);

  if (invocation.json) {
    text = as_json(verdicts);
  } else if (invocation.junit) {
    text = as_junit(verdicts);
  } else if (invocation.all) {
    text += explain_failures(workspace, verdicts) + table_totals(verdicts);
  } else {
    text = verdicts.empty() ? std::string(all_done) : explain_and_advise(workspace, verdicts[0]);
  }
  write_file(invocation.output, text);
  const auto passes = [](const Verdict& verdict) { return verdict.status == Status::Passing; };
  if (!std::ranges::all_of(verdicts, passes)) std::exit(bad_input);
}

void watch_command(ReportingCompiler& /*compiler*/, const Invocation& invocation) {
  const Workspace workspace = Workspace::open(invocation.workspace);
  const auto show = [&](const Exercise* exercise) {
    if (isatty(STDOUT_FILENO)) say(clear_screen);
    if (exercise) say(fmt::format("Checking {} ...\n", exercise->file_name()));
    say(exercise ? explain_and_advise(workspace, grade_file(workspace, *exercise))
                 : std::string(all_done));
    say("\nWatching for a saved answer. Ctrl-C stops.\n");
  };

  // Reading a few small files costs nothing, and works with every editor and file system.
  auto seen = all_answers(workspace);
  show(chosen_exercise(workspace, invocation));
  for (;;) {
    std::this_thread::sleep_for(time_between_looks);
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
                    excerpt(all[index], SIZE_MAX, "  ")));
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
