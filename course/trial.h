// One trial of an answer: one program is compiled with the answer in place, checked by the root
// checker, shown to the exercise's judge, and run under stress. It must print what it prints with
// our solution.
//
// The answer may crash or never end, so all that involves it happens in a child process.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "course/exercises.h"

namespace rootwalk::course {

// An answer in C++ comes as a shared object, which exports a pointer of this name to its step.
inline constexpr const char* exported_pointer = "rootwalk_step";

struct Trial {
  const Exercise* exercise = nullptr;
  std::string library;  // The shared object's path; empty for an answer in IR.
  const Mode* mode = nullptr;
  std::string path;  // What messages call the program.
  // An answer in IR is a part of the first, and its solution of the second. For a step they are the
  // same.
  std::string your_program;
  std::string our_program;
};

struct Failure {
  std::string problem;          // In words, on several lines.
  Position position;            // In the program, if it is known.
  bool was_too_costly = false;  // It ran out of time or memory, and so is slow to try again.
};

std::optional<Failure> attempt(const Trial& trial);

// Runs the exercise's drill. Needs no program and no mode.
std::optional<Failure> attempt_drill(const Trial& trial);

struct Illustration {
  std::string caption;
  std::string dot;  // Empty if there is no picture.
};

// Draws the function that failed, as the answer compiled it. If the answer doesn't get that far,
// draws it as our step compiles it.
Illustration illustrate(const Trial& trial, const Failure& failure);

// For quoting what an answer or a C++ compiler printed, which may be of any length and hold any
// bytes. Gives at most `most_lines` lines, from both ends, each indented, printable and not too
// long.
std::string excerpt(std::string_view text, std::size_t most_lines, std::string_view indent);

}  // namespace rootwalk::course
