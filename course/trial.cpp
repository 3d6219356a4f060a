// One trial of an answer: one program is compiled with the answer in place, checked by the root
// checker, shown to the exercise's judge, and run with a collection at every chance. It must print
// what it prints with our solution.
//
// The answer may crash or never end, so it only ever runs in a child process.
#include <fmt/core.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <csignal>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <functional>
#include <map>
#include <memory>
#include <utility>
#include <vector>

#include "course/grader.h"
#include "course/step_library.h"
#include "ir/printer.h"
#include "ir/prose.h"
#include "pipeline/run.h"
#include "system/messages.h"
#include "system/process.h"
#include "viz/stages.h"
#include "viz/text.h"

namespace rootwalk::course {
namespace {

// ---- Limits on the child's time, memory and stack. They catch mistakes, and are no sandbox. ----

// A trial takes milliseconds. The limit that counts is on processor time, so that a busy machine
// fails nobody. The limit by the clock only catches an answer that sleeps.
constexpr int usual_processor_seconds = 3;
// An instructor's program may take longer, and an answer is compiled without optimization.
constexpr double most_times_as_slow = 100;
constexpr system::ChildLimits trial_limits{.seconds = 60, .output_bytes = 1 << 20};
constexpr int most_megabytes = 1024;
constexpr std::size_t most_heap_bytes = 64 << 20;  // For the compiled program's objects.

// The statuses with which the child ends itself.
constexpr int out_of_stack = 123;
constexpr int out_of_time = 124;
constexpr int out_of_memory = 125;

// The stack may grow from its top down by a little less than the reach. `check_fault` reads these.
std::uintptr_t stack_top = 0;
std::uintptr_t stack_reach = 0;

int most_processor_seconds = usual_processor_seconds;  // For the trial at hand.

void check_usage(int /*signal*/) {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  if (usage.ru_utime.tv_sec + usage.ru_stime.tv_sec >= most_processor_seconds) _exit(out_of_time);
#ifdef __APPLE__
  usage.ru_maxrss /= 1024;  // macOS counts bytes, and Linux kilobytes.
#endif
  if (usage.ru_maxrss / 1024 >= most_megabytes) _exit(out_of_memory);
}

void limit_time_and_memory() {
  struct sigaction action{};
  action.sa_handler = check_usage;
  action.sa_flags = SA_RESTART | SA_ONSTACK;
  sigaction(SIGPROF, &action, nullptr);
  constexpr itimerval every_50_ms{{0, 50'000}, {0, 50'000}};
  setitimer(ITIMER_PROF, &every_50_ms, nullptr);
}

// The stack grows on demand. So a fault at an address that it could grow into is an overflow.
void check_fault(int signal, siginfo_t* fault, void* /*context*/) {
  const auto address = reinterpret_cast<std::uintptr_t>(fault->si_addr);
  if (stack_top - address < stack_reach) _exit(out_of_stack);
  std::raise(signal);  // The handler was for one use only, so this is an ordinary crash.
}

// This also displaces a sanitizer's handler, which would make a crash look like an exit.
void notice_stack_overflow() {
  constexpr std::uintptr_t largest_frame = 1 << 20;
  rlimit stack_limit{};
  getrlimit(RLIMIT_STACK, &stack_limit);
  stack_top = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));
  stack_reach = stack_limit.rlim_cur == RLIM_INFINITY ? 0 : stack_limit.rlim_cur + largest_frame;

  static std::array<char, 1 << 16> room_for_handlers;
  stack_t spare_stack{};
  spare_stack.ss_sp = room_for_handlers.data();
  spare_stack.ss_size = room_for_handlers.size();
  sigaltstack(&spare_stack, nullptr);

  struct sigaction action{};
  action.sa_sigaction = check_fault;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESETHAND;
  sigaction(SIGSEGV, &action, nullptr);
}

// "it crashed (Aborted)", say. Nothing if the child exited by itself.
std::optional<std::string> describe_forced_end(const system::Outcome& outcome) {
  if (outcome.timed_out || outcome.status == out_of_time) {
    return fmt::format("it had not finished after {} seconds; is there an endless loop?",
                       outcome.timed_out ? trial_limits.seconds : most_processor_seconds);
  }
  if (outcome.status == out_of_memory) {
    return fmt::format("it took over {} MB of memory; is there an endless loop?", most_megabytes);
  }
  if (outcome.status == out_of_stack) {
    return "it ran out of stack; does a recursion follow a cycle, such as a loop's phis, for ever?";
  }
  if (outcome.status > system::killed_by_signal) {
    return fmt::format("it crashed ({})", strsignal(outcome.status - system::killed_by_signal));
  }
  return std::nullopt;
}

bool was_too_costly(const system::Outcome& outcome) {
  return outcome.timed_out || outcome.status == out_of_time || outcome.status == out_of_memory;
}

// ---- Notes from the child to the parent ----
//
// The child may crash or be killed at any moment. So it sends each note at once, and says what it
// is about to do before it does it. The parent puts into words whatever has arrived by the end.

enum class NoteKind : char {
  Activity = 'a',   // Completes "While ...".
  Input = 'i',      // Of a drill.
  Objection = 'o',  // An error from the compiler, a judge or a drill.
  Position = 'p',   // Of an objection, in decimal.
  Caption = 'c',
  Picture = 'd',  // In DOT.
  Program = 'l',  // That a step made in a drill.
};

// The child has come to its end only if its last activity is one of these.
constexpr std::string_view running = "running the program, with a collection at every chance";
constexpr std::string_view drill_is_over = "done";

// A note is its kind, its text and this zero byte.
constexpr std::string_view note_end("\0", 1);

void send_note(const system::Descriptor& channel, NoteKind kind, std::string_view text) {
  channel.write_all(fmt::format("{}{}{}", static_cast<char>(kind), text, note_end));
}

// The source may be null if no objection has a position.
void send_objections(const system::Descriptor& channel, const Source* source,
                     const Diagnostics& objections) {
  send_note(channel, NoteKind::Objection, system::render_messages(source, objections));
  for (const Diagnostic& objection : objections) {
    if (!objection.position) continue;
    send_note(channel, NoteKind::Position, std::to_string(objection.position.index));
  }
}

struct Notes {
  std::string activity = "starting";  // The last one sent.
  std::string input;                  // Likewise.
  std::string objections;             // All of them, as messages for the learner.
  Position position;                  // The first one sent.
  std::string caption;
  std::string picture;
  std::string program;
};

Notes read_notes(std::string_view message) {
  Notes notes;
  for (const std::string_view note : split(message, note_end)) {
    if (note.empty()) continue;
    const std::string_view text = note.substr(1);
    switch (static_cast<NoteKind>(note.front())) {
      case NoteKind::Activity: notes.activity = text; break;
      case NoteKind::Input: notes.input = text; break;
      case NoteKind::Objection: notes.objections += text; break;
      case NoteKind::Position:
        if (!notes.position)
          std::from_chars(text.data(), text.data() + text.size(), notes.position.index);
        break;
      case NoteKind::Caption: notes.caption = text; break;
      case NoteKind::Picture: notes.picture = text; break;
      case NoteKind::Program: notes.program = text; break;
    }
  }
  return notes;
}

// ---- In the child ----

// One side of a trial, ours or the learner's, ready to be compiled.
pipeline::Work prepare(const Trial& trial, const std::string& program,
                       const pipeline::Steps& steps) {
  pipeline::CompileOptions options = trial.mode->options;
  options.steps = steps;
  options.gc = trial.gc;
  // Keep what the stage's picture needs, since the judge reads the same accounts. But compile to
  // the end, since the program will be run.
  const pipeline::Keep keep = goal_for(*viz::find_stage(trial.exercise->grading.stage)).keep;
  return {.source = std::make_shared<const Source>(trial.path, program),
          .options = std::move(options),
          .goal = {.keep = keep}};
}

[[noreturn]] void run_under_stress(const pipeline::Work& work) {
  pipeline::run_program(work, {&work.source->path(), 1},
                        {.stress = 1, .heap_limit = most_heap_bytes, .strict = true});
}

// Gives our steps, with the answer in the place of one. From here on, the process is the learner's.
pipeline::Steps load_answer(const Trial& trial, const system::Descriptor& channel) {
  notice_stack_overflow();
  limit_time_and_memory();
  constexpr rlimit no_core_file{};
  setrlimit(RLIMIT_CORE, &no_core_file);
  dup2(STDERR_FILENO, STDOUT_FILENO);  // What a step prints must not pass for the program's output.
  if (!trial.library) return {};

  send_note(channel, NoteKind::Activity, "loading your step");
  pipeline::Steps steps;
  if (const auto plant = trial.exercise->step.plant) plant(steps, trial.library->load());
  return steps;
}

// Returns whether the action came to its end. If not, the parent has been told why.
bool succeeds(const system::Descriptor& channel, const Source* source,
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

// Returns whether the judge, if there is one, is content.
bool ask_judge(const Trial& trial, const pipeline::Work& ours, const pipeline::Work& yours,
               const system::Descriptor& channel) {
  return !trial.judge || succeeds(channel, yours.source.get(), [&] { trial.judge(ours, yours); });
}

// --verify has stopped the compilation, and said what harm the step does. The judge may be able to
// say what the step got wrong, but it needs a whole compilation. So compile again without --verify.
void look_for_the_cause(const Trial& trial, const pipeline::Work& ours,
                        const pipeline::Steps& steps, const system::Descriptor& channel) {
  if (!trial.judge || trial.exercise->is_ir()) return;
  pipeline::Work unchecked = prepare(trial, trial.your_program, steps);
  try {
    compile(unchecked);
  } catch (const std::exception&) {
    return;
  }
  ask_judge(trial, ours, unchecked, channel);
}

// Returns only if the program can't be run. Otherwise the program's own exit ends the child.
int try_answer(const Trial& trial, const pipeline::Work& ours, const system::Descriptor& channel) {
  const int standard_output = dup(STDOUT_FILENO);
  const pipeline::Steps steps = load_answer(trial, channel);

  send_note(channel, NoteKind::Activity, "compiling the program with your answer");
  pipeline::Work yours = prepare(trial, trial.your_program, steps);
  yours.options.verify = true;
  const Source* source = yours.source.get();
  const bool is_safe = succeeds(channel, source, [&] { compile(yours); });
  if (is_safe && !ask_judge(trial, ours, yours, channel)) return EXIT_FAILURE;
  if (trial.exercise->is_ir()) fmt::print("{}", system::render_messages(source, yours.warnings));
  if (!is_safe) {
    look_for_the_cause(trial, ours, steps, channel);
    return EXIT_FAILURE;
  }

  send_note(channel, NoteKind::Activity, running);
  dup2(standard_output, STDOUT_FILENO);
  succeeds(channel, source, [&] { run_under_stress(yours); });
  return EXIT_FAILURE;
}

int try_drill(const Trial& trial, std::uint64_t seed, std::span<const ExtraProgram> programs,
              const system::Descriptor& channel) {
  const pipeline::Steps steps = load_answer(trial, channel);
  const auto show = [&](const Example& example) {
    send_note(channel, NoteKind::Activity, example.activity);
    send_note(channel, NoteKind::Input, example.input);
    send_note(channel, NoteKind::Picture, example.dot);
    send_note(channel, NoteKind::Program, example.program);
  };
  const Drill drill = checks_of(trial.exercise->step.function).drill;
  const Drilling drilling{steps, seed, show, trial.library->load(), programs};
  if (!succeeds(channel, nullptr, [&] { drill(drilling); })) return EXIT_FAILURE;
  show({std::string(drill_is_over)});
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
std::string describe_problem(const system::Outcome& outcome, const Notes& notes,
                             std::string_view right_output) {
  const bool was_running = notes.activity == running;
  if (outcome.status == 0 && (was_running || notes.activity == drill_is_over)) {
    return notes.objections + compare_output(right_output, outcome.out);
  }
  const std::string input = excerpt(notes.input, SIZE_MAX, "  ");
  if (!was_running && !notes.objections.empty()) {
    return fmt::format("While {}:\n{}{}", notes.activity, input, notes.objections);
  }
  const std::string own_end = fmt::format(
      "{} with status {}", was_running ? "the program was stopped" : "it exited", outcome.status);
  return fmt::format("{}While {}:\n{}{}\n", notes.objections, notes.activity, input,
                     describe_forced_end(outcome).value_or(own_end));
}

std::optional<Failure> find_failure(const system::ChildOutcome& outcome,
                                    std::string_view right_output) {
  constexpr std::size_t most_lines_of_stderr = 40;
  const Notes notes = read_notes(outcome.message);
  std::string problem = describe_problem(outcome, notes, right_output);
  if (problem.empty()) return std::nullopt;
  if (!outcome.err.empty()) {
    problem += "On stderr:\n" + excerpt(outcome.err, most_lines_of_stderr, "  ");
  }
  return Failure{std::move(problem),
                 notes.position,
                 was_too_costly(outcome),
                 {.dot = notes.picture, .program = notes.program}};
}

// Compiles our side, and runs it.
system::Outcome compile_and_run(const Trial& trial, pipeline::Work& ours) {
  const std::string our_fault = fmt::format(
      "'{}' can't test {}, since it fails with our own solution (as in 'rootwalk run --verify "
      "--gc-stress --gc-strict{}{}'):\n",
      trial.path, trial.exercise->name, trial.mode->flags.empty() ? "" : " ", trial.mode->flags);
  ours.options.verify = true;
  try {
    compile(ours);
  } catch (const Error& error) {
    throw Error(our_fault + system::render_messages(ours.source.get(), error.diagnostics()));
  }
  const auto run = [&](const system::Descriptor& /*channel*/) -> int { run_under_stress(ours); };
  system::Outcome outcome = system::run_in_child(run, trial_limits);
  if (outcome.timed_out) throw Error(our_fault + "it takes too long");
  if (outcome.status != 0) {
    throw Error(
        fmt::format("{}{}it exits with {}, and not 0", our_fault, outcome.err, outcome.status));
  }
  if (trial.is_extra) {
    // With the memory laid out a little otherwise, so that a printed address shows too.
    const auto run_again = [&](const system::Descriptor& channel) {
      const std::vector<std::string> filler(1000, std::string(100, ' '));
      return run(channel);
    };
    if (system::run_in_child(run_again, trial_limits).out != outcome.out) {
      throw Error(our_fault + "it prints something else each time");
    }
  }
  return outcome;
}

// ---- The picture of a failure ----

std::string name_of(const ir::Module& module, ir::FunctionId function) {
  return ir::global_name(module, module.functions[function].global);
}

// The function that holds the failure's position, or that the runtime stopped in, or else the
// first. Supporting code is passed over. Absent if the program defines no function.
ir::FunctionId function_at_fault(const pipeline::Work& work, const Failure& failure) {
  const ir::Module& module = work.result.parsed;
  std::map<Position, ir::FunctionId> by_position;
  for (const ir::FunctionId id : module.functions.ids()) {
    const ir::Global& global = module.globals[module.functions[id].global];
    if (global.is_defined()) by_position.emplace(global.position, id);
  }

  const std::size_t support = start_of_supporting_code(work.source->text());
  const bool has_position = failure.position && failure.position.index < support;
  ir::FunctionId found;
  for (const auto& [position, id] : by_position) {
    const std::string mention = fmt::format("in {}:", name_of(module, id));
    const bool fits = has_position ? position <= failure.position
                                   : failure.problem.find(mention) != std::string::npos;
    if (!found || (fits && position.index <= support)) found = id;
  }
  return found;
}

Illustration draw(const Trial& trial, const Failure& failure, pipeline::Work work,
                  std::string_view whose) {
  const viz::Stage& stage = *viz::find_stage(trial.exercise->grading.stage);
  work.goal = goal_for(stage);
  compile(work);
  const ir::FunctionId function = function_at_fault(work, failure);
  if (!function) return {};
  return {fmt::format("the stage '{}' of {}, {}", stage.name, name_of(work.result.module, function),
                      whose),
          viz::picture(work.result, stage, {function}).dot};
}

std::optional<Illustration> draw_yours(const Trial& trial, const Failure& failure) {
  const auto task = [&](const system::Descriptor& channel) {
    const pipeline::Steps steps = load_answer(trial, channel);
    const Illustration drawn =
        draw(trial, failure, prepare(trial, trial.your_program, steps), "with your answer");
    send_note(channel, NoteKind::Caption, drawn.caption);
    send_note(channel, NoteKind::Picture, drawn.dot);
    return EXIT_SUCCESS;
  };
  const system::ChildOutcome outcome = system::run_in_child(task, trial_limits);
  const Notes notes = read_notes(outcome.message);
  if (outcome.status != 0 || notes.picture.empty()) return std::nullopt;
  return Illustration{notes.caption, notes.picture};
}

}  // namespace

std::optional<Failure> attempt(const Trial& trial) {
  pipeline::Work ours = prepare(trial, trial.our_program, {});
  const std::clock_t start = std::clock();
  const system::Outcome right = compile_and_run(trial, ours);
  const double seconds = right.cpu_seconds + double(std::clock() - start) / CLOCKS_PER_SEC;
  most_processor_seconds = std::max(usual_processor_seconds, int(seconds * most_times_as_slow));
  const auto task = [&](const system::Descriptor& channel) {
    return try_answer(trial, ours, channel);
  };
  return find_failure(system::run_in_child(task, trial_limits), right.out);
}

std::optional<Failure> attempt_drill(const Trial& trial, std::uint64_t seed,
                                     std::span<const ExtraProgram> programs) {
  most_processor_seconds = usual_processor_seconds;
  const auto task = [&](const system::Descriptor& channel) {
    return try_drill(trial, seed, programs, channel);
  };
  return find_failure(system::run_in_child(task, trial_limits), "");
}

Illustration illustrate(const Trial& trial, const Failure& failure) {
  if (!failure.was_too_costly) {
    if (std::optional<Illustration> yours = draw_yours(trial, failure)) return *yours;
  }
  // For an answer in IR, a picture of the solution would give it away.
  if (trial.exercise->is_ir()) return {};
  return draw(trial, failure, prepare(trial, trial.our_program, {}), "as it should be");
}

std::string excerpt(std::string_view text, std::size_t most_lines, std::string_view indent) {
  constexpr std::size_t widest_line = 400;
  const std::vector<std::string_view> lines = split(text, "\n");
  std::string result;
  for (std::size_t line = 0; line < lines.size(); ++line) {
    // The start usually says the most, so it gets three quarters of the room.
    if (lines.size() > most_lines && line == most_lines * 3 / 4) {
      result += fmt::format("{}[{} lines left out]\n", indent, lines.size() - most_lines);
      line += lines.size() - most_lines;
    }
    result += fmt::format("{}{}\n", lines[line].empty() ? "" : indent,
                          viz::shortened(lines[line], widest_line));
  }
  return result;
}

}  // namespace rootwalk::course
