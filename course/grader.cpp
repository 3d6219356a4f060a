#include "course/grader.h"

#include <fmt/core.h>
#include <sys/stat.h>

#include <cstdlib>
#include <optional>
#include <utility>
#include <vector>

#include "course/random/generator.h"
#include "ir/prose.h"
#include "pipeline/run.h"
#include "system/messages.h"
#include "system/process.h"

namespace rootwalk::course {
namespace {

// ---- From a learner's C++ to a shared object ----

constexpr const char* library_file = "step.so";
constexpr std::uint32_t seconds_to_compile = 120;
constexpr std::size_t most_lines_of_complaints = 40;

// CXX is a program's path, which may hold spaces, or a command such as `ccache g++`.
std::vector<std::string> compiler_command() {
  const char* variable = std::getenv("CXX");
  const std::string_view chosen = variable ? variable : "";
  struct stat status{};
  if (variable && stat(variable, &status) == 0 && S_ISREG(status.st_mode)) return {variable};

  std::vector<std::string> words;
  for (const std::string_view word : split(chosen, " ")) {
    if (!word.empty()) words.emplace_back(word);
  }
  if (words.empty()) words = {system::cxx_compiler()};
  return words;
}

void write_sources(const Exercise& exercise, const std::string& answer,
                   const system::TemporaryFolder& folder) {
  for (const auto& [path, text] : public_headers()) {
    system::write_file_and_its_folders(folder / fmt::format("include/{}", path), text);
  }
  system::write_file(folder / exercise.file_name(), answer);
  system::write_file(
      folder / "export.h",
      fmt::format("#include \"{}.h\"\nextern \"C\" {{\n[[gnu::visibility(\"default\")]] "
                  "auto {} = &rootwalk::steps::{};\n}}\n",
                  exercise.step.source, exported_pointer, exercise.step.function));
}

system::Outcome run_compiler(const Exercise& exercise, const system::TemporaryFolder& folder) {
  // With this, a step that the answer doesn't define is an error, and never quietly ours.
#ifdef __APPLE__
  constexpr const char* require_definitions = "-Wl,-undefined,error";
#else
  constexpr const char* require_definitions = "-Wl,-z,defs";
#endif
  std::vector<std::string> words = compiler_command();
  words.insert(
      words.end(),
      {"-std=c++20", "-O0", "-pipe", "-D_GLIBCXX_ASSERTIONS", "-Werror=return-type", "-fPIC",
       "-fvisibility=hidden", "-shared", require_definitions, "-I", folder / "include", "-include",
       folder / "export.h", folder / exercise.file_name(), "-o", folder / library_file});
  const std::optional<system::Outcome> outcome =
      system::run_process({.words = words, .time_limit = seconds_to_compile});
  if (!outcome) {
    throw Error(
        fmt::format("cannot find '{}'; install a C++20 compiler, or name one in CXX", words[0]));
  }
  return *outcome;
}

std::string describe_failure(const Step& step, const system::Outcome& outcome,
                             const system::TemporaryFolder& folder) {
  if (outcome.timed_out) {
    return fmt::format("The compiler did not finish in {} seconds.\n", seconds_to_compile);
  }
  // Without the temporary folder, the paths are those of the workspace.
  const std::string messages = system::replace_all(outcome.err, folder.path() + '/', "");
  std::string text = "It does not compile.\n" + excerpt(messages, most_lines_of_complaints, "  ");
  // GNU's linker says "undefined reference", and Apple's "Undefined symbols".
  if (messages.find("ndefined") != messages.npos && messages.find(step.function) != messages.npos) {
    text += fmt::format("Define rootwalk::steps::{} just as include/{}.h declares it.\n",
                        step.function, step.source);
  }
  return text;
}

// Makes `library_file` in the folder, or else says why the answer doesn't compile. Throws only if
// there is no C++ compiler.
std::optional<std::string> compile_step(const Exercise& exercise, const std::string& answer,
                                        const system::TemporaryFolder& folder) {
  write_sources(exercise, answer, folder);
  const system::Outcome outcome = run_compiler(exercise, folder);
  if (outcome.status == 0) return std::nullopt;
  return describe_failure(exercise.step, outcome, folder);
}

// A compiler that is broken or too old would fail every answer, through no fault of the learner's.
void require_working_compiler(const Exercise& exercise) {
  const auto complaints =
      compile_step(exercise, starting_text(exercise), system::TemporaryFolder());
  if (!complaints) return;
  throw Error("the C++ compiler fails even on the starting file; name a C++20 compiler in CXX.\n" +
              *complaints);
}

// ---- The trials, until one fails ----

// The seeds are fixed, so that an answer gets the same verdict from its author and its marker.
constexpr std::uint64_t random_programs = 24;
constexpr int most_shrinking_trials = 200;

class Grader {
 public:
  explicit Grader(const Exercise& exercise)
      : exercise_(exercise), trial_{.exercise = &exercise}, verdict_{.exercise = &exercise} {}

  Verdict grade_ir(const std::string& answer) { return conclude(passes_as_ir(answer), answer); }
  Verdict grade_step(const std::string& answer) { return conclude(passes_as_step(answer), answer); }

 private:
  Verdict conclude(bool has_passed, const std::string& answer) {
    if (has_passed) {
      verdict_.status = Status::Passing;
    } else {
      verdict_.status = is_untouched(exercise_, answer) ? Status::NotStarted : Status::Failing;
    }
    return std::move(verdict_);
  }

  bool passes_as_ir(const std::string& answer) {
    const std::size_t end = start_of_supporting_code(answer);
    if (end == answer.npos) {
      verdict_.problem = fmt::format(
          "The line that starts with '{}' is gone. Put it back, between your code and ours.\n",
          supporting_code);
      return false;
    }
    trial_.path = exercise_.file_name();
    const std::string solution = solution_text(exercise_);
    const std::string program =
        answer.substr(0, end) + solution.substr(start_of_supporting_code(solution));
    return passes(try_in_each_mode(program, solution));
  }

  bool passes_as_step(const std::string& answer) {
    const system::TemporaryFolder folder;
    if (const auto complaints = compile_step(exercise_, answer, folder)) {
      require_working_compiler(exercise_);
      verdict_.problem = *complaints;
      return false;
    }
    trial_.library = folder / library_file;
    trial_.path = failure_path(exercise_, "ll");
    if (!passes_drill()) return false;
    if (exercise_.grading.modes.empty()) return true;
    for (const std::string& program : course_programs()) {
      if (!passes(try_in_each_mode(program, program))) return false;
    }
    for (std::uint64_t seed = 0; seed < random_programs; ++seed) {
      if (!passes(try_random({seed}))) return false;
    }
    return true;
  }

  bool passes_drill() {
    if (!exercise_.grading.drill) return true;
    const std::optional<Failure> failure = attempt_drill(trial_);
    if (!failure) return true;
    verdict_.problem = failure->problem;
    verdict_.picture = {"that input", failure->dot};
    return false;
  }

  // Leaves `trial_` as it was when it failed.
  std::optional<Failure> try_in_each_mode(const std::string& yours, const std::string& ours) {
    trial_.your_program = yours;
    trial_.our_program = ours;
    for (const Mode& mode : exercise_.grading.modes) {
      trial_.mode = &mode;
      if (auto failure = attempt(trial_)) return failure;
    }
    return std::nullopt;
  }

  std::optional<Failure> try_random(const random::Recipe& recipe) {
    const std::string program = random::generate({&recipe, 1}).text;
    std::optional<Failure> failure = try_in_each_mode(program, program);
    if (!failure) return failure;

    // A failure that takes seconds to show is not worth the wait for a smaller one.
    int trials_left = most_shrinking_trials;
    Trial smaller = trial_;
    random::shrink(recipe, [&](const random::Module& module) {
      if (failure->was_too_costly || trials_left-- <= 0) return false;
      smaller.your_program = smaller.our_program = module.text;
      std::optional<Failure> again = attempt(smaller);
      if (!again) return false;
      trial_ = smaller;
      failure = std::move(again);
      return true;
    });
    return failure;
  }

  // Enters the result of the latest trial in the verdict.
  bool passes(const std::optional<Failure>& failure) {
    if (!failure) {
      ++verdict_.programs_passed;
      return true;
    }
    verdict_.problem = failure->problem;
    verdict_.program = trial_.your_program;
    verdict_.flags = trial_.mode->flags;
    verdict_.picture = illustrate(trial_, *failure);
    return false;
  }

  const Exercise& exercise_;
  Trial trial_;
  Verdict verdict_;
};

}  // namespace

std::string_view name_of(Status status) {
  switch (status) {
    case Status::NotStarted: return "not-started";
    case Status::Failing: return "failing";
    case Status::Passing: return "passing";
  }
  return {};
}

std::string failure_path(const Exercise& exercise, std::string_view extension) {
  return fmt::format("failures/{}.{}", exercise.name, extension);
}

Verdict grade(const Exercise& exercise, const std::string& answer) {
  return exercise.is_ir() ? grade_ir(exercise, answer) : Grader(exercise).grade_step(answer);
}

Verdict grade_ir(const Exercise& exercise, const std::string& answer) {
  return Grader(exercise).grade_ir(answer);
}

}  // namespace rootwalk::course
