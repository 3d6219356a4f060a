#include "driver/learn/grading/grader.h"

#include <fmt/core.h>

#include <optional>
#include <utility>

#include "driver/learn/course/texts.h"
#include "driver/learn/grading/step_library.h"
#include "driver/learn/grading/trial.h"
#include "driver/run/in_process.h"
#include "ir/diagnostic.h"
#include "random/generator.h"

namespace rootwalk::driver::learn {
namespace {

// The seeds are fixed, so that an answer gets the same verdict from its author and its marker.
constexpr std::uint64_t random_programs = 24;
constexpr int most_shrinking_trials = 200;

// A compiler that is broken or too old would fail every answer, through no fault of the learner's.
void require_working_compiler(const Exercise& exercise) {
  const StepLibrary start(exercise, starting_text(exercise));
  if (!start.complaints()) return;
  throw Error("the C++ compiler fails even on the starting file; name a C++20 compiler in CXX.\n" +
              *start.complaints());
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
    const StepLibrary library(exercise_, answer);
    if (library.complaints()) {
      require_working_compiler(exercise_);
      verdict_.problem = *library.complaints();
      return false;
    }
    trial_.library = &library;
    trial_.path = failure_path(exercise_, "ll");
    for (const std::string& program : course_programs()) {
      if (!passes(try_in_each_mode(program, program))) return false;
    }
    if (!passes_drill()) return false;
    for (std::uint64_t seed = 0; seed < random_programs; ++seed) {
      if (!passes(try_random({seed}))) return false;
    }
    return true;
  }

  bool passes_drill() {
    if (!exercise_.grading.drill) return true;
    const std::optional<Failure> failure = attempt_drill(trial_);
    if (failure) verdict_.problem = failure->problem;
    return !failure;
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
  require_runnable_host();
  return Grader(exercise).grade(answer);
}

}  // namespace rootwalk::driver::learn
