// One trial of an answer: one program, compiled with the answer in place, checked by the root
// checker, shown to the exercise's judge, and run under stress beside the solution's.
//
// All that involves the answer happens in a child process, with limits on time and memory. The
// child says what it is about to do, so that even a crash can be put into words.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "driver/learn/course.h"

namespace rootwalk::driver::learn {

// The name under which a learner's shared object exports a pointer to its step.
inline constexpr const char* step_symbol = "rootwalk_step";

struct Trial {
  const Exercise* exercise = nullptr;
  std::string library;  // The shared object with the learner's step; empty for an answer in IR.
  std::string_view mode;
  std::string path;       // What messages call the program.
  std::string program;    // For an answer in IR, this holds the answer,
  std::string reference;  // and this the solution. Otherwise they are the same.
};

struct Failure {
  std::string problem;  // In words, on several lines.
  Position position;    // In the program, if it is known.
  bool hit_a_limit = false;
};

std::optional<Failure> attempt(const Trial& trial);

// Runs the exercise's drill. Needs no program.
std::optional<Failure> attempt_drill(const Trial& trial);

struct Illustration {
  std::string caption;
  std::string dot;
};

// The function that failed, as the answer left it; or as the solution does, if it got nowhere.
Illustration illustrate(const Trial& trial, const Failure& failure);

}  // namespace rootwalk::driver::learn
