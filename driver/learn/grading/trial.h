// One trial of an answer: one program, compiled with the answer in place, checked by the root
// checker, shown to the exercise's judge, and run under stress beside the solution's.
//
// All that involves the answer happens in a child process.
#pragma once

#include <optional>
#include <string>

#include "driver/learn/course/course.h"
#include "driver/learn/grading/step_library.h"
#include "driver/system/descriptor.h"
#include "pipeline/pipeline.h"

namespace rootwalk::driver::learn {

struct Trial {
  const Exercise* exercise = nullptr;
  const StepLibrary* library = nullptr;  // Null for an answer in IR.
  const Mode* mode = nullptr;
  std::string path;  // What messages call the program.
  // An answer in IR is a part of the first, and its solution of the second. For a step they are the
  // same.
  std::string your_program;
  std::string our_program;
};

struct Failure {
  std::string problem;  // In words, on several lines.
  Position position;    // In the program, if it is known.
  bool was_too_costly = false;
};

std::optional<Failure> attempt(const Trial& trial);

// Runs the exercise's drill. Needs no program and no mode.
std::optional<Failure> attempt_drill(const Trial& trial);

// The two sides of a trial, ready to be compiled.
pipeline::Work our_work(const Trial& trial);
pipeline::Work your_work(const Trial& trial, const pipeline::Steps& yours);

// Only a child process may call this, for from here on the process is the learner's.
pipeline::Steps load_answer(const Trial& trial, const Descriptor& channel);

}  // namespace rootwalk::driver::learn
