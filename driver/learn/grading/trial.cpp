#include "driver/learn/grading/trial.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <functional>
#include <memory>
#include <string_view>
#include <utility>
#include <vector>

#include "driver/commands/focus.h"
#include "driver/learn/grading/limits.h"
#include "driver/learn/grading/notes.h"
#include "driver/run/in_process.h"
#include "driver/system/child.h"
#include "driver/text/excerpt.h"
#include "driver/text/messages.h"
#include "ir/prose.h"
#include "viz/stages.h"

namespace rootwalk::driver::learn {
namespace {

// The child has come to its end only if its last activity is one of these.
constexpr std::string_view running = "running the program, with a collection at every chance";
constexpr std::string_view drill_is_over = "done";

constexpr std::size_t most_heap_bytes = 64 << 20;
constexpr std::size_t most_lines_of_stderr = 40;

pipeline::Work prepare(const Trial& trial, const std::string& program,
                       const pipeline::Steps& steps) {
  pipeline::CompileOptions options = trial.mode->options;
  options.steps = steps;
  // The judge reads the account of the stage that is drawn. The program is then run.
  const pipeline::Keep keep = goal_for(*viz::find_stage(trial.exercise->grading.stage)).keep;
  return {.source = std::make_shared<const Source>(trial.path, program),
          .options = std::move(options),
          .goal = {.keep = keep}};
}

[[noreturn]] void run_under_stress(const pipeline::Work& work) {
  run_program(work, {&work.source->path(), 1}, {.stress = 1, .heap_limit = most_heap_bytes});
}

// ---- In the child ----

// Returns whether the action came to its end. If not, the parent has been told why.
bool succeeds(const Descriptor& channel, const Source* source,
              const std::function<void()>& action) {
  try {
    action();
    return true;
  } catch (const Error& error) {
    send_objections(channel, source, error.diagnostics());
  } catch (const std::exception& error) {
    send_objections(channel, source, Error(error.what()).diagnostics());
  }
  return false;
}

void ask_judge(const Trial& trial, const pipeline::Work& ours, const pipeline::Work& yours,
               const Descriptor& channel) {
  const Judge judge = trial.exercise->grading.judge;
  if (judge) succeeds(channel, yours.source.get(), [&] { judge(ours, yours); });
}

// A check has said what harm a step does. The judge may be able to say where it began, but needs a
// compilation that no check has cut short.
void look_for_the_cause(const Trial& trial, const pipeline::Work& ours,
                        const pipeline::Steps& steps, const Descriptor& channel) {
  if (!trial.exercise->grading.judge || trial.exercise->is_ir()) return;
  pipeline::Work unchecked = your_work(trial, steps);
  try {
    compile(unchecked);
  } catch (const std::exception&) {
    return;
  }
  ask_judge(trial, ours, unchecked, channel);
}

// Returns only if the program can't be run. Otherwise the program's own exit ends the child.
int try_answer(const Trial& trial, const pipeline::Work& ours, const Descriptor& channel) {
  const int standard_output = dup(STDOUT_FILENO);
  const pipeline::Steps steps = load_answer(trial, channel);

  send_note(channel, NoteKind::Activity, "compiling the program with your answer");
  pipeline::Work yours = your_work(trial, steps);
  yours.options.verify = true;
  const Source* source = yours.source.get();
  const bool is_safe = succeeds(channel, source, [&] { compile(yours); });
  if (trial.exercise->is_ir()) fmt::print("{}", render_messages(source, yours.warnings));
  if (!is_safe) {
    look_for_the_cause(trial, ours, steps, channel);
    return EXIT_FAILURE;
  }

  ask_judge(trial, ours, yours, channel);
  send_note(channel, NoteKind::Activity, running);
  dup2(standard_output, STDOUT_FILENO);
  succeeds(channel, source, [&] { run_under_stress(yours); });
  return EXIT_FAILURE;
}

int try_drill(const Trial& trial, const Descriptor& channel) {
  const pipeline::Steps steps = load_answer(trial, channel);
  const Announce announce = [&](std::string_view activity) {
    send_note(channel, NoteKind::Activity, activity);
  };
  const Drill drill = trial.exercise->grading.drill;
  if (!succeeds(channel, nullptr, [&] { drill(steps, announce); })) return EXIT_FAILURE;
  announce(drill_is_over);
  return EXIT_SUCCESS;
}

// ---- In the parent ----

std::string compare_output(std::string_view right, std::string_view given) {
  if (right == given) return {};
  const std::vector<std::string_view> expected = split(right, "\n");
  const std::vector<std::string_view> printed = split(given, "\n");
  const auto [missed, wrong] = std::ranges::mismatch(expected, printed);
  return fmt::format(
      "The program printed the wrong thing on line {}.\n  expected: {}\n  printed:  {}\n",
      missed - expected.begin() + 1, missed == expected.end() ? "nothing more" : *missed,
      wrong == printed.end() ? "nothing more" : *wrong);
}

// Gives "" if nothing went wrong.
std::string describe_problem(const Outcome& outcome, const Notes& notes,
                             std::string_view right_output) {
  const bool was_running = notes.activity == running;
  if (outcome.status == 0 && (was_running || notes.activity == drill_is_over)) {
    return notes.objections + compare_output(right_output, outcome.out);
  }
  if (!was_running && !notes.objections.empty()) {
    return fmt::format("While {}:\n{}", notes.activity, notes.objections);
  }
  const std::string own_end = fmt::format(
      "{} with status {}", was_running ? "the program was stopped" : "it exited", outcome.status);
  return fmt::format("{}While {}:\n{}\n", notes.objections, notes.activity,
                     describe_forced_end(outcome).value_or(own_end));
}

std::optional<Failure> find_failure(const ChildOutcome& outcome, std::string_view right_output) {
  const Notes notes = read_notes(outcome.message);
  std::string problem = describe_problem(outcome, notes, right_output);
  if (problem.empty()) return std::nullopt;
  if (!notes.remark.empty()) problem += fmt::format("In your step's answer, {}\n", notes.remark);
  if (!outcome.err.empty()) {
    problem += "On stderr:\n" + excerpt(outcome.err, most_lines_of_stderr, "  ");
  }
  return Failure{std::move(problem), notes.position, was_too_costly(outcome)};
}

// Compiles our side, and gives what it prints.
std::string compile_and_run(pipeline::Work& ours) {
  constexpr const char* our_fault = "the solution itself fails a program: ";
  ours.options.verify = true;
  try {
    compile(ours);
  } catch (const Error& error) {
    throw Error(std::string(our_fault) + error.what());
  }
  const auto run = [&](const Descriptor& /*channel*/) -> int { run_under_stress(ours); };
  const ChildOutcome outcome = run_in_child(run, trial_limits);
  if (outcome.status != 0) throw Error(our_fault + outcome.err);
  return outcome.out;
}

}  // namespace

std::optional<Failure> attempt(const Trial& trial) {
  pipeline::Work ours = our_work(trial);
  const std::string right_output = compile_and_run(ours);
  const auto task = [&](const Descriptor& channel) { return try_answer(trial, ours, channel); };
  return find_failure(run_in_child(task, trial_limits), right_output);
}

std::optional<Failure> attempt_drill(const Trial& trial) {
  const auto task = [&](const Descriptor& channel) { return try_drill(trial, channel); };
  return find_failure(run_in_child(task, trial_limits), "");
}

pipeline::Work our_work(const Trial& trial) {
  return prepare(trial, trial.our_program, pipeline::Steps{});
}

pipeline::Work your_work(const Trial& trial, const pipeline::Steps& yours) {
  return prepare(trial, trial.your_program, yours);
}

pipeline::Steps load_answer(const Trial& trial, const Descriptor& channel) {
  limit_this_process();
  dup2(STDERR_FILENO, STDOUT_FILENO);  // What a step prints must not pass for the program's output.
  if (!trial.library) return {};

  send_note(channel, NoteKind::Activity, "loading your step");
  pipeline::Steps steps = trial.library->load();
  if (const Coach coach = trial.exercise->grading.coach) {
    coach(steps, [&channel](std::string_view text) { send_note(channel, NoteKind::Remark, text); });
  }
  return steps;
}

}  // namespace rootwalk::driver::learn
