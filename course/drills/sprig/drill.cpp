#include "course/drills/sprig/drill.h"

#include <fmt/core.h>
#include <sys/resource.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstddef>
#include <exception>
#include <memory>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "course/drills/sprig/interpreter.h"
#include "course/drills/sprig/programs.h"
#include "course/random/values.h"
#include "course/steps/front_end.h"
#include "course/steps/sprig_parser.h"
#include "ir/prose.h"
#include "pipeline/check.h"
#include "pipeline/run.h"
#include "system/messages.h"
#include "system/process.h"
#include "viz/stages.h"

namespace rootwalk::course {
namespace {

constexpr const char* module_path = "failures/front-end.ll";  // Where the verdict's IR is saved.
constexpr runtime::ValueFormat odd_numbers{.number_mask = 1, .number_pattern = 1};

// Each program is run twice, with an input from each side of the middle one.
constexpr int least_input = 3;
constexpr int middle_input = 8;
constexpr int greatest_input = 12;
using Inputs = std::array<int, 2>;

constexpr int random_program_count = 16;

// For the program, what went wrong and the IR together. The grader puts a few more round them.
constexpr int most_verdict_lines = 18;

// ---- One run of a compiled program ----

constexpr rlim_t most_seconds_to_run = 2;  // Of processor time. A run takes milliseconds.

// The outcome's message has a character for each object that survived the fullest collection.
system::ChildOutcome run_under_stress(const pipeline::Work& work, int input,
                                      bool counts_survivors) {
  const auto task = [&](const system::Descriptor& channel) -> int {
    const rlimit limit{most_seconds_to_run, most_seconds_to_run + 1};
    setrlimit(RLIMIT_CPU, &limit);
    std::size_t survivors = 0;
    std::size_t most_survivors = 0;
    const pipeline::Observer count = [&](const runtime::Event& event, const auto& /*terms*/) {
      if (std::holds_alternative<runtime::CollectionBegan>(event)) survivors = 0;
      if (std::holds_alternative<runtime::ObjectCopied>(event) && ++survivors > most_survivors) {
        most_survivors = survivors;
        channel.write_all("*");
      }
    };
    const std::vector<std::string> arguments{module_path, std::to_string(input)};
    pipeline::run_program(work, arguments,
                          {.stress = 1, .heap_limit = 64 * runtime::mebibyte, .strict = true},
                          counts_survivors ? count : pipeline::Observer());
  };
  return system::run_in_child(task, {.seconds = 30, .output_bytes = 1 << 20});
}

// The numbers on one line.
std::string in_a_row(std::string_view output) {
  constexpr std::size_t widest = 200;
  return output.empty() ? "nothing" : viz::shortened(joined(split(output, "\n"), " "), widest);
}

// Gives "" if the run ended well.
std::string describe_end(const system::Outcome& outcome) {
  if (outcome.status == 0) return {};
  if (outcome.timed_out || outcome.status == system::killed_by_signal + SIGXCPU) {
    return "the program does not end\n";
  }
  constexpr std::size_t most_lines = 14;
  std::vector<std::string_view> report = split(outcome.err, "\n");
  report.resize(std::min(report.size(), most_lines));
  std::string text = fmt::format("the program is stopped with status {}\n", outcome.status);
  for (const std::string_view line : report) text += fmt::format("  {}\n", viz::printable(line));
  if (outcome.status == static_cast<int>(runtime::StopStatus::BadReference)) {
    text +=
        "A root, and each reference in an object, must be an odd number, null, or an object from\n"
        "rw_alloc. Has a number lost its tag? Is a function's address among an object's "
        "references?\n"
        "Is an object too small for what is stored in it?\n";
  }
  return text;
}

// ---- One program ----

class ProgramTrial {
 public:
  ProgramTrial(const Drilling& drilling, std::string name, std::string_view text)
      : drilling_(drilling), name_(std::move(name)), program_(sprig::parse(name_, text)) {
    example_.input = text;
  }

  void attempt(const Inputs& inputs, bool fills_the_heap = false) {
    generate();
    check();
    compile();
    for (const int input : inputs) run(input, fills_the_heap);
  }

 private:
  void begin(std::string activity) {
    example_.activity = std::move(activity);
    drilling_.show(example_);
  }

  void generate() {
    begin("generating IR for " + name_);
    const auto generate_ir = reinterpret_cast<steps::GenerateIr>(drilling_.function);
    try {
      example_.program = steps::whole_module(generate_ir(program_));
    } catch (const std::exception& thrown) {
      throw Error(fmt::format("your generate_ir threw an exception: {}", thrown.what()));
    }
    source_ = std::make_shared<const Source>(module_path, example_.program);
  }

  void check() {
    begin("checking the IR of " + name_);
    const Diagnostics findings = pipeline::check(source_, {.values = odd_numbers}).messages;
    if (!findings.empty()) reject("`rootwalk check --numbers=1:1` finds fault with it", findings);
  }

  void compile() {
    begin("compiling the IR of " + name_);
    work_ = {.source = source_,
             .options = {.values = odd_numbers, .verify = true},
             .goal = {.keep = pipeline::Keep::Code}};
    try {
      pipeline::compile(work_);
    } catch (const Error& error) {
      reject("it is refused", error.diagnostics());
    }
  }

  void run(int input, bool fills_the_heap) {
    begin(fmt::format("running {} on the input {}", name_, input));
    const std::string expected = sprig::interpret(program_, input);
    const system::ChildOutcome outcome = run_under_stress(work_, input, fills_the_heap);

    std::string problem = describe_end(outcome);
    if (problem.empty() && outcome.out != expected) {
      problem = fmt::format("the program prints the wrong thing\n  expected: {}\n  printed:  {}\n",
                            in_a_row(expected), in_a_row(outcome.out));
    }
    // No collection need follow the making of the last object.
    if (problem.empty() && fills_the_heap && std::ssize(outcome.message) < input - 1) {
      problem = fmt::format(
          "at least {} objects should survive some collection, but at most {} did; pairs and "
          "closures must come from rw_alloc\n",
          input - 1, outcome.message.size());
    }
    if (problem.empty()) return;
    const std::ptrdiff_t room = most_verdict_lines - std::ranges::count(problem, '\n') -
                                std::ssize(split(example_.input, "\n"));
    throw Error(fmt::format(
        "{}{}To see it again: rootwalk run {} --numbers=1:1 --gc-stress --gc-strict -- {}", problem,
        relevant_lines(outcome.err, room), module_path, input));
  }

  // ---- Explaining a failure ----

  // Gives the first finding with its notes, since the rest often have the same cause.
  [[noreturn]] void reject(std::string_view summary, Diagnostics findings) {
    const auto is_note = [](const Diagnostic& one) { return one.severity == Severity::Note; };
    findings.erase(std::find_if_not(findings.begin() + 1, findings.end(), is_note), findings.end());
    example_.dot = picture_of_function_at(findings.front().position);
    drilling_.show(example_);
    std::string messages = system::render_messages(source_.get(), findings);
    messages.pop_back();
    throw Error(fmt::format("{}\n{}", summary, messages));
  }

  // It marks the references and the safepoints. Gives "" if the IR can't even be read.
  std::string picture_of_function_at(Position position) const {
    const viz::Stage& stage = *viz::find_stage("ir");
    pipeline::Work work{.source = source_, .goal = viz::goal_for(stage)};
    try {
      pipeline::compile(work);
    } catch (const Error&) {
      return {};
    }
    const ir::Module& module = work.result.parsed;
    std::pair<Position, ir::FunctionId> nearest;
    for (const ir::FunctionId id : module.functions.ids()) {
      const Position start = module.globals[module.functions[id].global].position;
      if (start <= position && (!nearest.second || nearest.first < start)) nearest = {start, id};
    }
    return nearest.second ? viz::picture(work.result, stage, {nearest.second}).dot : "";
  }

  // All of the learner's IR if there is room for so many lines, and otherwise those that the
  // runtime's report names.
  std::string relevant_lines(std::string_view report, std::ptrdiff_t room) const {
    constexpr std::uint32_t first = 4;  // See whole_module.
    const std::uint32_t end =
        source_->line_count() + first - split(steps::whole_module(""), "\n").size();
    const bool fits = std::cmp_less_equal(end - first, room);
    std::string text;
    for (std::uint32_t line = first; line < end; ++line) {
      const bool is_named = report.find(fmt::format("{}:{}:", module_path, line)) != report.npos;
      if (source_->line(line).empty() || (!fits && !is_named)) continue;
      text += fmt::format("  {:>4} | {}\n", line, viz::printable(source_->line(line)));
    }
    return text.empty() ? "" : "From your IR:\n" + text;
  }

  const Drilling& drilling_;
  std::string name_;
  sprig::Program program_;
  Example example_;
  std::shared_ptr<const Source> source_;
  pipeline::Work work_;
};

// ---- All the programs ----

// A program whose functions call each other many times over is passed over.
std::string quick_random_program(random::Dice& dice, int size, const Inputs& inputs) {
  while (true) {
    std::string text = sprig::random_program(dice.next(), size);
    const sprig::Program program = sprig::parse("a random program", text);
    try {
      for (const int input : inputs) sprig::interpret(program, input);
      return text;
    } catch (const Error&) {
      continue;
    }
  }
}

bool is_sprig(const ExtraProgram& program) { return program.path.ends_with(".sprig"); }

}  // namespace

void require_usable_sprig(const ExtraProgram& program) {
  if (!is_sprig(program)) return;
  int input = least_input;
  try {
    const sprig::Program parsed = sprig::parse(program.path, program.text);
    for (; input <= greatest_input; ++input) sprig::interpret(parsed, input);
  } catch (const sprig::SyntaxError& error) {
    throw Error(fmt::format("'{}' can't test front-end:\n{}", program.path, error.what()));
  } catch (const Error& error) {
    throw Error(fmt::format("'{}' can't test front-end: on the input {}, {}", program.path, input,
                            error.what()));
  }
}

void drill_front_end(const Drilling& drilling) {
  random::Dice dice(drilling.seed);
  const auto new_inputs = [&] {
    return Inputs{dice.between(least_input, middle_input - 1),
                  dice.between(middle_input, greatest_input)};
  };
  int number = 0;
  const auto next_name = [&] {
    return fmt::format("program {} of {}", ++number,
                       sprig::lessons().size() + random_program_count);
  };

  for (const auto& [text, fills_the_heap] : sprig::lessons()) {
    ProgramTrial(drilling, next_name(), text).attempt(new_inputs(), fills_the_heap);
  }
  for (int size = 1; size <= random_program_count; ++size) {
    const Inputs inputs = new_inputs();
    ProgramTrial(drilling, next_name(), quick_random_program(dice, size, inputs)).attempt(inputs);
  }
  for (const ExtraProgram& program : drilling.programs) {
    if (!is_sprig(program)) continue;
    require_usable_sprig(program);
    ProgramTrial(drilling, program.path, program.text).attempt(new_inputs());
  }
}

}  // namespace rootwalk::course
