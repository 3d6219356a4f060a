// Grading an answer by what it does.
//
// A step is compiled to a shared object and tried on the course's programs from the smallest up,
// then in the exercise's drill, and then on random programs; one of those that fails is shrunk. An
// answer in IR is tried as a part of the exercise's own program. The first failure ends it.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "course/trial.h"

namespace rootwalk::course {

enum class Status : std::uint8_t { NotStarted, Failing, Passing };

std::string_view name_of(Status status);

struct Verdict {
  const Exercise* exercise = nullptr;
  Status status = Status::NotStarted;
  std::uint32_t programs_passed = 0;
  std::string problem;

  // These are empty unless it was a program that failed.
  std::string program;
  std::string_view flags;  // Those of the mode that it failed in.
  Illustration picture;
};

// Where messages expect the failing program to be saved, within the workspace.
std::string failure_path(const Exercise& exercise, std::string_view extension);

// Throws only if grading is impossible: with no working C++ compiler, say.
Verdict grade(const Exercise& exercise, const std::string& answer);

}  // namespace rootwalk::course
