#include "driver/learn/trial.h"

#include <dlfcn.h>
#include <fmt/core.h>
#include <sys/resource.h>
#include <sys/time.h>

#include <algorithm>
#include <charconv>
#include <csignal>
#include <cstring>
#include <map>

#include "driver/cli/parse.h"
#include "driver/commands/focus.h"
#include "driver/commands/invocation.h"
#include "driver/learn/text.h"
#include "driver/run.h"
#include "driver/system/child.h"
#include "viz/stages.h"

namespace rootwalk::driver::learn {
namespace {

// A trial takes milliseconds. The limit counts processor time, so a busy machine fails nobody; the
// clock's limit only catches an answer that sleeps.
constexpr int most_seconds = 3;
constexpr int most_megabytes = 1024;
constexpr ChildLimits limits{.seconds = 60};
constexpr int out_of_time = 124;
constexpr int out_of_memory = 125;

void enforce_limits(int /*signal*/) {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  if (usage.ru_utime.tv_sec + usage.ru_stime.tv_sec >= most_seconds) _exit(out_of_time);
  if (usage.ru_maxrss / 1024 >= most_megabytes) _exit(out_of_memory);
}

void limit_this_process() {
  struct sigaction action{};
  action.sa_handler = enforce_limits;
  action.sa_flags = SA_RESTART | SA_ONSTACK;
  sigaction(SIGPROF, &action, nullptr);
  constexpr itimerval every_50_ms{{0, 50'000}, {0, 50'000}};
  setitimer(ITIMER_PROF, &every_50_ms, nullptr);
  std::signal(SIGSEGV, SIG_DFL);  // A sanitizer would make a crash look like an exit.
  constexpr rlimit no_core_file{};
  setrlimit(RLIMIT_CORE, &no_core_file);
}

// What the child tells its parent: each note is its kind, its text and a zero byte.
enum class Note : char { Doing = 'd', Problem = 'p', Position = 'w' };
constexpr std::string_view note_end("\0", 1);
constexpr std::string_view running = "running the program, with a collection at every chance";
constexpr std::string_view done = "done";

void tell(const Descriptor& channel, Note note, std::string_view text) {
  channel.write_all(fmt::format("{}{}{}", static_cast<char>(note), text, note_end));
}

void tell(const Descriptor& channel, const Source& source, const Diagnostics& diagnostics) {
  const Source tool("rootwalk", "");
  for (const Diagnostic& diagnostic : diagnostics) {
    tell(channel, Note::Problem, render(diagnostic.position ? source : tool, diagnostic));
    if (diagnostic.position) {
      tell(channel, Note::Position, std::to_string(diagnostic.position.index));
    }
  }
}

// Returns whether the action came to its end. If not, the parent has been told why.
bool succeeds(const Descriptor& channel, const Source& source,
              const std::function<void()>& action) {
  try {
    action();
    return true;
  } catch (const Error& error) {
    tell(channel, source, error.diagnostics());
  } catch (const std::exception& error) {
    tell(channel, source, Error(error.what()).diagnostics());
  }
  return false;
}

CompileOptions options_of(std::string_view mode) {
  std::vector<std::string> words{"run", "-"};
  for (const std::string_view option : split(mode, " ")) words.emplace_back(option);
  return std::get<Invocation>(cli::parse(words)).compile;
}

Work prepare(const Trial& trial, const std::string& text, const Steps& steps = {}) {
  CompileOptions options = options_of(trial.mode);
  options.steps = steps;
  return {.source = std::make_shared<const Source>(trial.path, text),
          .options = std::move(options),
          .goal = {.keep = Keep::Everything}};
}

// From here on the process is the learner's. What the step prints is kept apart from what the
// program prints.
Steps load_answer(const Trial& trial, const Descriptor& channel) {
  limit_this_process();
  dup2(STDERR_FILENO, STDOUT_FILENO);
  Steps steps;
  if (trial.library.empty()) return steps;
  tell(channel, Note::Doing, "loading your step");
  void* library = dlopen(trial.library.c_str(), RTLD_NOW | RTLD_LOCAL);
  void* pointer = library ? dlsym(library, step_symbol) : nullptr;
  if (!pointer) throw Error(dlerror());
  trial.exercise->step.plant(steps, *static_cast<void**>(pointer));
  return steps;
}

[[noreturn]] void run_under_stress(const Work& work) {
  run_program(work, {&work.source->path(), 1}, {.stress = 1, .heap_limit = 64 << 20});
}

int try_answer(const Trial& trial, const Work& ours, const Descriptor& channel) {
  const int standard_output = dup(STDOUT_FILENO);
  const Steps steps = load_answer(trial, channel);
  const Judge judge = trial.exercise->grading.judge;

  tell(channel, Note::Doing, "compiling the program with your answer");
  Work yours = prepare(trial, trial.program, steps);
  const Source& source = *yours.source;
  yours.options.verify = true;
  const bool is_safe = succeeds(channel, source, [&] { compile(yours); });
  if (trial.exercise->is_ir()) {
    for (const Diagnostic& warning : yours.warnings) fmt::print("{}", render(source, warning));
  }
  if (is_safe) {
    if (judge) succeeds(channel, source, [&] { judge(ours, yours); });
    tell(channel, Note::Doing, running);
    dup2(standard_output, STDOUT_FILENO);
    if (!succeeds(channel, source, [&] { run_under_stress(yours); })) return bad_input;
  }

  // The checker has said what harm is done. The judge may be able to say where it began.
  if (!judge || trial.exercise->is_ir()) return bad_input;
  Work unchecked = prepare(trial, trial.program, steps);
  try {
    compile(unchecked);
  } catch (const std::exception&) {
    return bad_input;
  }
  succeeds(channel, source, [&] { judge(ours, unchecked); });
  return bad_input;
}

std::string how_it_ended(const ChildOutcome& outcome, bool was_running) {
  if (outcome.timed_out || outcome.status == out_of_time) {
    return fmt::format("it had not finished after {} seconds; is there an endless loop?",
                       outcome.timed_out ? limits.seconds : most_seconds);
  }
  if (outcome.status == out_of_memory) {
    return fmt::format("it took over {} MB of memory; is there an endless loop?", most_megabytes);
  }
  if (outcome.status > 128) return fmt::format("it crashed ({})", strsignal(outcome.status - 128));
  return fmt::format("{} with status {}", was_running ? "the program was stopped" : "it exited",
                     outcome.status);
}

std::string compare_output(std::string_view right, std::string_view given) {
  if (right == given) return {};
  const std::vector<std::string_view> wanted = split(right, "\n"), got = split(given, "\n");
  const auto [missed, wrong] = std::ranges::mismatch(wanted, got);
  return fmt::format(
      "The program printed the wrong thing on line {}.\n  expected: {}\n  printed:  {}\n",
      missed - wanted.begin() + 1, missed == wanted.end() ? "nothing more" : *missed,
      wrong == got.end() ? "nothing more" : *wrong);
}

std::optional<Failure> read_outcome(const ChildOutcome& outcome, std::string_view right_output) {
  Failure failure;
  std::string_view doing = "starting";
  std::string objections;
  for (const std::string_view note : split(outcome.message, note_end)) {
    if (note.empty()) continue;
    const std::string_view text = note.substr(1);
    switch (static_cast<Note>(note[0])) {
      case Note::Doing: doing = text; break;
      case Note::Problem: objections += text; break;
      case Note::Position:
        if (!failure.position)
          std::from_chars(text.data(), text.data() + text.size(), failure.position.index);
        break;
    }
  }
  const bool is_finished = outcome.status == 0 && (doing == running || doing == done);
  if (is_finished) {
    failure.problem = objections + compare_output(right_output, outcome.out);
    if (failure.problem.empty()) return std::nullopt;
  } else if (doing == running || objections.empty()) {
    failure.problem = fmt::format("{}While {}:\n{}\n", objections, doing,
                                  how_it_ended(outcome, doing == running));
    failure.hit_a_limit =
        outcome.timed_out || outcome.status == out_of_time || outcome.status == out_of_memory;
  } else {
    failure.problem = fmt::format("While {}:\n{}", doing, objections);
  }
  if (!outcome.err.empty()) failure.problem += "On stderr:\n" + excerpt(outcome.err, 40, "  ");
  return failure;
}

// The one around the failure's position, or that the runtime stopped in, or else the first.
// Supporting code is passed over.
ir::FunctionId function_at_fault(const Work& work, const Failure& failure) {
  const ir::Module& module = work.result.parsed;
  std::map<Position, ir::FunctionId> by_position;
  for (const ir::FunctionId id : module.functions.ids()) {
    const ir::Global& global = module.globals[module.functions[id].global];
    if (global.is_defined()) by_position.emplace(global.position, id);
  }
  ir::FunctionId found = by_position.begin()->second;
  const std::size_t support = work.source->text().find(supporting_code);
  for (const auto& [position, id] : by_position) {
    if (position.index > support) break;
    const std::string mention = fmt::format("in @{}:", function_name(module, id));
    const bool is_mentioned = failure.problem.find(mention) != mention.npos;
    if (failure.position.index < support && failure.position ? position <= failure.position
                                                             : is_mentioned)
      found = id;
  }
  return found;
}

Illustration draw(const Trial& trial, const Failure& failure, Work work, std::string_view whose) {
  const viz::Stage& stage = *viz::find_stage(trial.exercise->grading.stage);
  work.goal.last = stage.needs;
  compile(work);
  const ir::FunctionId function = function_at_fault(work, failure);
  return {fmt::format("the stage '{}' of @{}, {}", stage.name,
                      function_name(work.result.module, function), whose),
          viz::picture(work.result, stage, {function}).dot};
}

}  // namespace

std::optional<Failure> attempt(const Trial& trial) {
  Work ours = prepare(trial, trial.reference);
  ours.options.verify = true;
  try {
    compile(ours);
  } catch (const Error& error) {
    throw Error(fmt::format("the solution itself fails a program: {}", error.what()));
  }
  const ChildOutcome right =
      run_in_child([&](const Descriptor&) -> int { run_under_stress(ours); }, limits);
  if (right.status != 0) throw Error("the solution itself fails a program: " + right.err);
  const auto work = [&](const Descriptor& channel) { return try_answer(trial, ours, channel); };
  return read_outcome(run_in_child(work, limits), right.out);
}

std::optional<Failure> attempt_drill(const Trial& trial) {
  const auto work = [&](const Descriptor& channel) {
    const Steps steps = load_answer(trial, channel);
    const Announce announce = [&](std::string_view text) { tell(channel, Note::Doing, text); };
    const Drill drill = trial.exercise->grading.drill;
    if (!succeeds(channel, Source("", ""), [&] { drill(steps, announce); })) return bad_input;
    announce(done);
    return success;
  };
  return read_outcome(run_in_child(work, limits), "");
}

Illustration illustrate(const Trial& trial, const Failure& failure) {
  const auto work = [&](const Descriptor& channel) {
    const Steps steps = load_answer(trial, channel);
    const auto [caption, dot] =
        draw(trial, failure, prepare(trial, trial.program, steps), "with your answer");
    channel.write_all(fmt::format("{0}{1}{0}{2}", note_end, caption, dot));
    return success;
  };
  if (!failure.hit_a_limit) {
    const ChildOutcome outcome = run_in_child(work, limits);
    const std::vector<std::string_view> notes = split(outcome.message, note_end);
    if (outcome.status == 0 && notes.size() >= 3) {
      return {std::string(notes.end()[-2]), std::string(notes.back())};
    }
  }
  // For an answer in IR, a picture of the solution would give it away.
  if (trial.exercise->is_ir()) return {};
  return draw(trial, failure, prepare(trial, trial.reference), "as it should be");
}

}  // namespace rootwalk::driver::learn
