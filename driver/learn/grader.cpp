#include "driver/learn/grader.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

#include "driver/learn/material.h"
#include "driver/learn/text.h"
#include "driver/run.h"
#include "driver/system/files.h"
#include "driver/system/process.h"
#include "random/generator.h"

namespace rootwalk::driver::learn {
namespace {

// The seeds are fixed, so that an answer gets the same verdict from its author and its marker.
constexpr std::uint64_t random_programs = 24;
constexpr int most_shrinking_trials = 200;

std::vector<std::string> compiler_words() {
  const char* chosen = std::getenv("CXX");
  std::vector<std::string> words;
  for (const std::string_view word : split(chosen ? chosen : "", " ")) {
    if (!word.empty()) words.emplace_back(word);
  }
  if (words.empty()) words = {"c++"};
  return words;
}

// Makes `library` in the folder. Returns the compiler's complaints if it can't.
std::optional<std::string> build_step(const Exercise& exercise, const std::string& answer,
                                      const TemporaryFolder& folder, const std::string& library) {
  for (const auto& [path, text] : public_headers()) {
    make_folder(folder / fmt::format("include/{}", path.substr(0, path.rfind('/'))));
    write_file(folder / fmt::format("include/{}", path), text);
  }
  write_file(folder / exercise.file_name(), answer);
  write_file(folder / "export.h",
             fmt::format("#include \"{}.h\"\nextern \"C\" {{\n[[gnu::visibility(\"default\")]] "
                         "auto {} = &rootwalk::steps::{};\n}}\n",
                         exercise.step.source, step_symbol, exercise.step.function));

  // With `-z defs`, a step that the answer doesn't define is an error, and never quietly ours.
  std::vector<std::string> words = compiler_words();
  words.insert(words.end(),
               {"-std=c++20", "-O0", "-pipe", "-D_GLIBCXX_ASSERTIONS", "-Werror=return-type",
                "-fPIC", "-fvisibility=hidden", "-shared", "-Wl,-z,defs", "-I", folder / "include",
                "-include", folder / "export.h", folder / exercise.file_name(), "-o", library});
  const std::optional<Outcome> outcome = run_process({.words = words, .time_limit = 120});
  if (!outcome) {
    throw Error(
        fmt::format("cannot find '{}'; install a C++20 compiler, or name one in CXX", words[0]));
  }
  if (outcome->timed_out) return "The compiler did not finish in two minutes.\n";
  if (outcome->status == 0) return std::nullopt;
  std::string complaints = excerpt(replace_all(outcome->err, folder / "", ""), 40, "  ");
  if (outcome->err.find("undefined") != std::string::npos &&
      outcome->err.find(exercise.step.function) != std::string::npos) {
    complaints += fmt::format("Define rootwalk::steps::{} just as include/{}.h declares it.\n",
                              exercise.step.function, exercise.step.source);
  }
  return "It does not compile.\n" + complaints;
}

std::vector<std::string> fixed_programs() {
  std::vector<Material> files = materials("tutorials/exercises/programs/");
  std::ranges::sort(files, {},
                    [](const Material& file) { return std::pair(file.text.size(), file.path); });
  const std::string support = material("tutorials/exercises/support.ll");
  std::vector<std::string> programs;
  programs.reserve(files.size());
  for (const Material& file : files) programs.push_back(fmt::format("{}\n{}", file.text, support));
  return programs;
}

class Grader {
 public:
  explicit Grader(const Exercise& exercise)
      : exercise_(exercise), trial_{.exercise = &exercise}, verdict_{.exercise = &exercise} {}

  Verdict grade(const std::string& answer) {
    if (exercise_.is_ir() ? passes_as_ir(answer) : passes_as_step(answer)) {
      verdict_.status = Status::Passing;
    } else {
      verdict_.status = is_untouched(exercise_, answer) ? Status::NotStarted : Status::Failing;
    }
    return std::move(verdict_);
  }

 private:
  bool passes_as_ir(const std::string& answer) {
    const std::size_t end = answer.find(supporting_code);
    if (end == answer.npos) {
      verdict_.problem = fmt::format(
          "The line that starts with '{}' is gone. Put it back, between your code and ours.\n",
          supporting_code);
      return false;
    }
    trial_.path = exercise_.file_name();
    const std::string solution = solution_text(exercise_);
    const std::string program =
        answer.substr(0, end) + solution.substr(solution.find(supporting_code));
    return passes(try_in_each_mode(program, solution));
  }

  bool passes_as_step(const std::string& answer) {
    const TemporaryFolder folder;
    trial_.library = folder / "step.so";
    trial_.path = failure_path(exercise_, "ll");
    if (auto complaints = build_step(exercise_, answer, folder, trial_.library)) {
      verdict_.problem = std::move(*complaints);
      return false;
    }
    for (const std::string& program : fixed_programs()) {
      if (!passes(try_in_each_mode(program, program))) return false;
    }
    if (auto failure = exercise_.grading.drill ? attempt_drill(trial_) : std::nullopt) {
      verdict_.problem = std::move(failure->problem);
      return false;
    }
    for (std::uint64_t seed = 0; seed < random_programs; ++seed) {
      if (!passes(try_random({seed}))) return false;
    }
    return true;
  }

  // Leaves `trial_` as it was when it failed.
  std::optional<Failure> try_in_each_mode(const std::string& program,
                                          const std::string& reference) {
    trial_.program = program;
    trial_.reference = reference;
    for (const std::string_view mode : exercise_.grading.modes) {
      trial_.mode = mode;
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
      if (failure->hit_a_limit || trials_left-- <= 0) return false;
      smaller.program = smaller.reference = module.text;
      std::optional<Failure> again = attempt(smaller);
      if (!again) return false;
      trial_ = smaller;
      failure = std::move(again);
      return true;
    });
    return failure;
  }

  bool passes(const std::optional<Failure>& failure) {
    if (!failure) {
      ++verdict_.programs_passed;
      return true;
    }
    verdict_.problem = failure->problem;
    verdict_.program = trial_.program;
    verdict_.mode = trial_.mode;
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
  require_runnable_host();
  return Grader(exercise).grade(answer);
}

}  // namespace rootwalk::driver::learn
