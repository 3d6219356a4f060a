#include "course/grader.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <optional>
#include <utility>
#include <vector>

#include "course/ir_answers.h"
#include "course/random/generator.h"
#include "course/step_library.h"
#include "ir/prose.h"

namespace rootwalk::course {
namespace {

// The seeds are fixed, so that an answer gets the same verdict from its author and its marker.
constexpr std::uint64_t random_programs = 24;  // For each seed.
constexpr int most_shrinking_trials = 200;

// A compiler that is broken or too old would fail every answer, through no fault of the learner's.
void require_working_compiler(const Exercise& exercise) {
  const StepLibrary start(exercise.step, exercise.file_name(), starting_text(exercise));
  if (start.complaints().empty()) return;
  throw Error("the C++ compiler fails even on the starting file; name a C++20 compiler in CXX.\n" +
              start.complaints());
}

class Grader {
 public:
  Grader(const Exercise& exercise, const ExtraTests& extra)
      : exercise_(exercise),
        extra_(extra),
        trial_{.exercise = &exercise, .judge = exercise.grading.judge},
        verdict_{.exercise = &exercise} {
    if (extra.seed) seeds_.push_back(std::uint64_t{*extra.seed} + 1);
  }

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

  // ---- An answer in IR ----

  bool passes_as_ir(const std::string& answer) {
    const std::size_t end = start_of_supporting_code(answer);
    if (end == answer.npos) {
      verdict_.problem = fmt::format(
          "The line that starts with '{}' is gone. Put it back, between your code and ours.\n",
          supporting_code);
      return false;
    }
    const std::string yours = answer.substr(0, end);
    const std::string solution = solution_text(exercise_);
    const std::string ours = solution.substr(0, start_of_supporting_code(solution));
    const auto passes_with = [&](const std::string& support, std::string_view preface) {
      if (passes(try_in_each_mode(yours + support, ours + support))) return true;
      verdict_.problem.insert(0, preface);
      return false;
    };

    trial_.path = exercise_.file_name();
    if (!passes_with(solution.substr(ours.size()), "")) return false;
    trial_.path = failure_path(exercise_, "ll");
    for (const std::uint64_t seed : seeds_) {
      for (const auto& [support, description] : unseen_supports(exercise_, yours, seed)) {
        const std::string preface =
            fmt::format("It is right for the program in your file, but not for another:\n\n{}\n",
                        excerpt(description, SIZE_MAX, "  "));
        if (!passes_with(support, preface)) return false;
      }
    }
    return std::ranges::all_of(extra_.programs, [&](const ExtraProgram& program) {
      if (exercise_of(program) != &exercise_) return true;
      const std::size_t start = start_of_supporting_code(program.text);
      const std::string support = start == program.text.npos
                                      ? fmt::format("{}\n{}", supporting_code, program.text)
                                      : program.text.substr(start);
      trial_.path = program.path;
      trial_.is_extra = true;
      return passes_with(support, fmt::format("It fails as a part of {}.\n", program.path));
    });
  }

  // ---- A step ----

  bool passes_as_step(const std::string& answer) {
    const StepLibrary library(exercise_.step, exercise_.file_name(), answer);
    if (!library.complaints().empty()) {
      require_working_compiler(exercise_);
      verdict_.problem = library.complaints();
      return false;
    }
    trial_.library = &library;
    trial_.judge = checks_of(exercise_.step.function).judge;
    trial_.path = failure_path(exercise_, "ll");
    return passes_drill() && (exercise_.grading.modes.empty() || passes_programs());
  }

  bool passes_drill() {
    for (const std::uint64_t seed : seeds_) {
      std::span<const ExtraProgram> programs;
      if (seed == seeds_.back()) programs = extra_.programs;
      const std::optional<Failure> failure = attempt_drill(trial_, seed, programs);
      if (!failure) continue;
      verdict_.has_failed_drill = true;
      verdict_.problem = failure->problem;
      verdict_.program = failure->example.program;
      verdict_.picture = {failure->example.program.empty() ? "that input" : "what your answer made",
                          failure->example.dot};
      return false;
    }
    return true;
  }

  bool passes_programs() {
    for (const std::string& program : course_programs()) {
      if (!passes(try_in_each_mode(program, program))) return false;
    }
    for (const std::uint64_t seed : seeds_) {
      for (std::uint64_t index = 0; index < random_programs; ++index) {
        if (!passes(try_random({seed * random_programs + index}))) return false;
      }
    }
    return std::ranges::all_of(extra_.programs, [&](const ExtraProgram& program) {
      const bool is_ir = program.path.ends_with(".ll") || program.path.ends_with(".c");
      if (!is_ir || exercise_of(program)) return true;
      trial_.path = program.path;
      trial_.is_extra = true;
      trial_.gc = program.gc;
      const std::string text = with_support(program.text);
      return passes(try_in_each_mode(text, text));
    });
  }

  // ---- One program ----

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
  const ExtraTests& extra_;
  std::vector<std::uint64_t> seeds_{0};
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

const Exercise* exercise_of(const ExtraProgram& program) {
  const std::string name = std::filesystem::path(program.path).filename();
  for (const Exercise& exercise : exercises()) {
    if (exercise.is_ir() && name.starts_with(fmt::format("{}.", exercise.name))) return &exercise;
  }
  return nullptr;
}

std::string failure_path(const Exercise& exercise, std::string_view extension) {
  return fmt::format("failures/{}.{}", exercise.name, extension);
}

Verdict grade(const Exercise& exercise, const std::string& answer, const ExtraTests& extra) {
  Grader grader(exercise, extra);
  return exercise.is_ir() ? grader.grade_ir(answer) : grader.grade_step(answer);
}

Verdict grade_ir(const Exercise& exercise, const std::string& answer) {
  return Grader(exercise, {}).grade_ir(answer);
}

}  // namespace rootwalk::course
