// Grading an answer by what it does.
//
// A step is compiled to a shared object. It is tried in the exercise's drill, on the course's
// programs from the smallest up, and then on random programs. If it fails a random one, that
// program is shrunk before it is shown. An answer in IR is tried as a part of the exercise's own
// program, and then with other numbers in that. Grading stops at the first failure.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "course/exercises.h"

namespace rootwalk::course {

// ---- The verdict on an answer ----

enum class Status : std::uint8_t { NotStarted, Failing, Passing };

std::string_view name_of(Status status);

struct Illustration {
  std::string caption;
  std::string dot;  // Empty if there is no picture.
};

struct Verdict {
  const Exercise* exercise = nullptr;
  Status status = Status::NotStarted;
  std::uint32_t programs_passed = 0;
  std::string problem;
  bool has_failed_drill = false;

  std::string program;     // The one that failed, if any.
  std::string_view flags;  // Those of the mode that it failed in.
  Illustration picture;
};

// Where messages expect the failing program to be saved, within the workspace.
std::string failure_path(const Exercise& exercise, std::string_view extension);

// Tests that the class hasn't seen. They come after the usual ones, and never in their place.
struct ExtraTests {
  std::optional<std::uint32_t> seed;  // For the drills, the random programs and the unseen numbers.
  std::vector<ExtraProgram> programs;

  bool empty() const { return !seed && programs.empty(); }
};

// An extra program such as `write-ir.long.ll` is for that exercise in IR alone. Null for any other.
const Exercise* exercise_of(const ExtraProgram& program);

inline constexpr std::string_view program_extensions[] = {".ll", ".c", ".sprig"};

// Throws only if grading is impossible: with no working C++ compiler, say, or with an extra program
// that fails even with our solution.
Verdict grade(const Exercise& exercise, const std::string& answer, const ExtraTests& extra = {});

// The part of that which takes exercises in IR. The playground has no C++ compiler, and by calling
// only this it does without the random programs too.
Verdict grade_ir(const Exercise& exercise, const std::string& answer);

// ---- One trial, on one program: see trial.cpp ----

class StepLibrary;

struct Trial {
  const Exercise* exercise = nullptr;
  const StepLibrary* library = nullptr;  // Null for an answer in IR.
  const Mode* mode = nullptr;
  Judge judge = nullptr;
  std::string path;  // What messages call the program.
  // For an exercise in IR, the program with the answer in it, and with our solution in it. For a
  // step, the two are the same.
  std::string your_program;
  std::string our_program;
  bool is_extra = false;  // The program is an instructor's.
  std::string gc;         // As in ExtraProgram.
};

struct Failure {
  std::string problem;          // In words, on several lines.
  Position position;            // In the program, if it is known.
  bool was_too_costly = false;  // It ran out of time or memory, and so is slow to try again.
  Example example;              // The last that a drill showed.
};

std::optional<Failure> attempt(const Trial& trial);  // Nothing if the answer passes.

// Runs the step's drill. Needs no program and no mode.
std::optional<Failure> attempt_drill(const Trial& trial, std::uint64_t seed,
                                     std::span<const ExtraProgram> programs);

// Draws the function that failed, as the answer compiled it. If the answer doesn't get that far,
// draws it as our step compiles it.
Illustration illustrate(const Trial& trial, const Failure& failure);

// For quoting what an answer or a C++ compiler printed, which may be of any length and hold any
// bytes. Gives at most `most_lines` lines, from both ends, each indented, printable and not too
// long.
std::string excerpt(std::string_view text, std::size_t most_lines, std::string_view indent);

}  // namespace rootwalk::course
