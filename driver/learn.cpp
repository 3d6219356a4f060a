// `rootwalk learn`: the commands that work on a learner's workspace, and how they print a verdict.
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <functional>
#include <optional>
#include <span>
#include <thread>
#include <utility>

#include "course/workspace.h"
#include "driver/commands.h"
#include "driver/marking.h"
#include "ir/prose.h"
#include "system/messages.h"
#include "system/process.h"

namespace rootwalk::driver {
namespace {

using namespace course;

// ---- Verdicts as text, JSON and JUnit ----

constexpr std::size_t longest_problem = 120;  // In lines.
constexpr std::size_t longest_program = 80;

std::size_t count(std::span<const Verdict> verdicts, Status status) {
  return std::ranges::count(verdicts, status, &Verdict::status);
}

// With line numbers, and without the declarations and the supporting code that every program has.
std::string listing(std::string_view program) {
  std::string text;
  std::size_t number = 0;
  for (const std::string_view line :
       split(program.substr(0, start_of_supporting_code(program)), "\n")) {
    ++number;
    if (!line.empty() && !line.starts_with("declare ")) {
      text += fmt::format("{:3}  {}\n", number, line);
    }
  }
  return excerpt(text, longest_program, "  ");
}

std::string explain_failure(const Verdict& verdict, const Workspace::Evidence& evidence) {
  std::string text;
  if (!verdict.program.empty() && !verdict.exercise->is_ir() && !verdict.has_failed_drill) {
    text += fmt::format("The smallest program that fails ({} passed before it):\n\n{}\n",
                        verdict.programs_passed, listing(verdict.program));
  }
  text += excerpt(verdict.problem, longest_problem, "") + '\n';
  if (!evidence.program.empty()) {
    text += fmt::format("Program: {}{}\n", evidence.program,
                        verdict.flags.empty() ? "" : fmt::format(", with {}", verdict.flags));
  }
  if (!evidence.picture.empty()) {
    text += fmt::format("Picture: {}, {}\n", evidence.picture, verdict.picture.caption);
  }
  return text;
}

// All that is known of one answer, and what to do next. Saves a failing program and its picture.
std::string explain(const Workspace& workspace, const Verdict& verdict) {
  const Workspace::Evidence evidence = workspace.save_failure(verdict);
  const Exercise& exercise = *verdict.exercise;
  const std::string hint = fmt::format("Stuck? rootwalk learn hint {}\n", exercise.name);
  switch (verdict.status) {
    case Status::Passing:
      return fmt::format("{0}: PASSING{1}\nCompare it with ours: rootwalk learn solution {0}\n",
                         exercise.name,
                         exercise.is_ir() || verdict.programs_passed == 0
                             ? ""
                             : fmt::format(", on {} programs", verdict.programs_passed));
    case Status::Failing:
      return fmt::format("{}: FAILING\n\n{}{}", exercise.name, explain_failure(verdict, evidence),
                         hint);
    case Status::NotStarted: break;
  }
  // It helps to see how a starting file fails if it is IR, or has a bug to hunt for, but not if it
  // is an empty stub.
  const bool has_clue = exercise.is_ir() || is_hunt(exercise) ||
                        (verdict.program.empty() && !verdict.has_failed_drill);
  return fmt::format(
      "{}: not started\n\n{}.\nRead chapter {}, then edit {}.\n\n{}{}", exercise.name,
      exercise.summary, exercise.chapter, workspace.path(exercise.file_name()),
      has_clue ? "As it stands:\n\n" + explain_failure(verdict, evidence) : "", hint);
}

std::string table_row(const Verdict& verdict) {
  const Exercise& exercise = *verdict.exercise;
  const std::string_view chapter_number = exercise.chapter.substr(0, exercise.chapter.find('-'));
  return fmt::format("{}  {:<20}{:<13}{}{}\n", chapter_number, exercise.name,
                     name_of(verdict.status), exercise.summary,
                     exercise.is_optional ? " (optional)" : "");
}

std::string table_totals(std::span<const Verdict> verdicts) {
  return fmt::format("\n{} passing, {} failing, {} not started\n", count(verdicts, Status::Passing),
                     count(verdicts, Status::Failing), count(verdicts, Status::NotStarted));
}

// The text must be printable, but for its line ends.
std::string as_json_string(std::string_view text) {
  const std::string escaped = system::replace_all(std::string(text), "\\", "\\\\");
  return '"' + system::replace_all(system::replace_all(escaped, "\"", "\\\""), "\n", "\\n") + '"';
}

std::string as_json(std::span<const Verdict> verdicts) {
  std::string objects;
  for (const Verdict& verdict : verdicts) {
    std::string members;
    const auto add = [&](std::string_view name, std::string_view text) {
      append(members, fmt::format("    \"{}\": {}", name, as_json_string(text)), ",\n");
    };
    const Exercise& exercise = *verdict.exercise;
    add("name", exercise.name);
    add("status", name_of(verdict.status));
    add("chapter", exercise.chapter);
    add("file", exercise.file_name());
    add("summary", exercise.summary);
    if (!verdict.problem.empty()) add("problem", excerpt(verdict.problem, longest_problem, ""));
    append(objects, "  {\n" + members + "\n  }", ",\n");
  }
  return objects.empty() ? "[]\n" : "[\n" + objects + "\n]\n";
}

std::string as_xml_text(std::string text) {
  text = system::replace_all(excerpt(text, longest_problem, ""), "&", "&amp;");
  return system::replace_all(system::replace_all(std::move(text), "<", "&lt;"), ">", "&gt;");
}

std::string as_junit(std::span<const Verdict> verdicts) {
  std::string text = fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
      "<testsuite name=\"rootwalk\" tests=\"{}\" failures=\"{}\" errors=\"0\" skipped=\"{}\">\n",
      verdicts.size(), count(verdicts, Status::Failing), count(verdicts, Status::NotStarted));
  for (const Verdict& verdict : verdicts) {
    text += fmt::format(R"(  <testcase classname="{}" name="{}">)", verdict.exercise->chapter,
                        verdict.exercise->name);
    if (verdict.status == Status::NotStarted) text += R"(<skipped message="not started"/>)";
    if (verdict.status == Status::Failing) {
      text +=
          fmt::format(R"(<failure message="failing">{}</failure>)", as_xml_text(verdict.problem));
    }
    text += "</testcase>\n";
  }
  return text + "</testsuite>\n";
}

// ---- The commands ----

constexpr std::string_view all_done = "Every exercise passes. Well done!\n";
constexpr std::string_view clear_screen = "\33[H\33[2J";
constexpr std::chrono::milliseconds time_between_looks{200};

void say(std::string_view text) { system::write_file("-", text); }

const Exercise* chosen_exercise(const Workspace& workspace, const Invocation& invocation) {
  return invocation.exercises.empty() ? workspace.next_exercise()
                                      : &find_exercise(invocation.exercises[0]);
}

std::string what_next(const Workspace& workspace) {
  const Exercise* next = workspace.next_exercise();
  if (!next) return std::string(all_done);
  return fmt::format("Next: {}, with chapter {}.\n", workspace.path(next->file_name()),
                     next->chapter);
}

std::string explain_and_advise(const Workspace& workspace, const Verdict& verdict) {
  return explain(workspace, verdict) +
         (verdict.status == Status::Passing ? what_next(workspace) : "");
}

// Grades each answer afresh. A workspace also stores past results, but a student can edit those.
std::vector<Verdict> grade_several(const Workspace& workspace,
                                   std::span<const Exercise* const> chosen, const ExtraTests& extra,
                                   const std::function<void(const Verdict&)>& on_verdict) {
  std::vector<Verdict> verdicts;
  for (const Exercise* exercise : chosen) {
    Verdict verdict{exercise};
    if (workspace.is_started(*exercise)) {
      const system::Progress progress;
      progress.show("checking " + exercise->file_name());
      verdict = workspace.grade(*exercise, extra);
    }
    on_verdict(verdict);
    verdicts.push_back(std::move(verdict));
  }
  return verdicts;
}

std::vector<Verdict> grade_one(const Workspace& workspace, const Invocation& invocation,
                               const ExtraTests& extra) {
  const Exercise* exercise = chosen_exercise(workspace, invocation);
  if (!exercise) return {};
  return {workspace.grade(*exercise, extra)};
}

std::string explain_failures(const Workspace& workspace, std::span<const Verdict> verdicts) {
  std::string text;
  for (const Verdict& verdict : verdicts) {
    if (verdict.status == Status::Failing) text += '\n' + explain(workspace, verdict);
  }
  return text;
}

void refuse_to_overwrite_answers(const Workspace& workspace, const std::string& output) {
  std::vector<std::string> answers;
  for (const Exercise& exercise : exercises()) {
    answers.push_back(workspace.path(exercise.file_name()));
  }
  system::refuse_to_overwrite(output, answers);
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
    verdicts.push_back({&exercise, workspace.status(exercise)});
  }
  if (invocation.json) return say(as_json(verdicts));
  for (const Verdict& verdict : verdicts) say(table_row(verdict));
  say(table_totals(verdicts) + what_next(workspace));
}

void grade_command(ReportingCompiler& compiler, const Invocation& invocation) {
  const Workspace workspace = Workspace::open(invocation.workspace);
  refuse_to_overwrite_answers(workspace, invocation.output);
  const ExtraTests extra = extra_tests(compiler, invocation);
  const bool is_table = invocation.all || invocation.exercises.size() > 1;

  // Grading every answer takes a while. So each row of the table is printed as soon as it is known,
  // unless it goes to a file, which is written whole or not at all.
  std::string text;
  const auto add_row = [&](const Verdict& verdict) {
    if (invocation.json || invocation.junit) return;
    text += table_row(verdict);
    if (invocation.output == "-") say(std::exchange(text, ""));
  };
  const std::vector<Verdict> verdicts =
      is_table ? grade_several(workspace, named_exercises(invocation), extra, add_row)
               : grade_one(workspace, invocation, extra);

  if (invocation.json) {
    text = as_json(verdicts);
  } else if (invocation.junit) {
    text = as_junit(verdicts);
  } else if (is_table) {
    text += explain_failures(workspace, verdicts) + table_totals(verdicts);
  } else {
    text = verdicts.empty() ? std::string(all_done) : explain_and_advise(workspace, verdicts[0]);
  }
  system::write_file(invocation.output, text);
  const auto passes = [&](const Verdict& verdict) {
    const bool is_excused = invocation.all && verdict.exercise->is_optional;
    return verdict.status == Status::Passing ||
           (is_excused && verdict.status == Status::NotStarted);
  };
  if (!std::ranges::all_of(verdicts, passes)) std::exit(bad_input);
}

void watch_command(ReportingCompiler& /*compiler*/, const Invocation& invocation) {
  const Workspace workspace = Workspace::open(invocation.workspace);
  const auto show = [&](const Exercise* exercise) {
    if (isatty(STDOUT_FILENO)) say(clear_screen);
    if (exercise) say(fmt::format("Checking {} ...\n", exercise->file_name()));
    say(exercise ? explain_and_advise(workspace, workspace.grade(*exercise))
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
  say(solution_text(find_exercise(invocation.exercises[0])));
}

void reset_command(ReportingCompiler& /*compiler*/, const Invocation& invocation) {
  const Workspace workspace = Workspace::open(invocation.workspace);
  const Exercise& exercise = find_exercise(invocation.exercises[0]);
  const std::string backup = workspace.reset(exercise);
  say(fmt::format("{} is as it was at the start.{}\n", workspace.path(exercise.file_name()),
                  backup.empty() ? "" : " Your work is in " + backup + '.'));
}

}  // namespace rootwalk::driver
