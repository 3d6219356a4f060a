// The exercises: what each asks for, and how an answer to it is put to work.
//
// An answer is one file. In C++ it defines a step, which takes the place of ours in the pipeline;
// the solution is then our own source of that step. In IR it is a part of a program. A *hunt* is a
// C++ exercise that starts from our source with a bug planted in it.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "driver/learn/judges.h"
#include "driver/steps.h"

namespace rootwalk::driver::learn {

// In an exercise's IR, and in the course's programs, this starts the line after which
// the code is only there to support what comes before.
inline constexpr std::string_view supporting_code = "; ---- ";

struct Step {
  std::string_view source;    // Its header and source file, without `.h` or `.cpp`.
  std::string_view function;  // In namespace rootwalk::steps.
  void (*plant)(Steps&, void* function) = nullptr;
};

struct Grading {
  std::string_view stage;                   // Whose picture goes with a failure.
  std::vector<std::string_view> modes{""};  // Each program is tried with each of these options.
  Judge judge = nullptr;
  Drill drill = nullptr;
};

struct Exercise {
  std::string_view name;
  std::string_view chapter;
  std::string_view summary;
  Step step;  // Empty for an exercise in IR.
  Grading grading;

  bool is_ir() const { return step.source.empty(); }
  std::string file_name() const { return std::string(name) + (is_ir() ? ".ll" : ".cpp"); }
};

std::span<const Exercise> exercises();  // In the order of the chapters.
// By its name or its file's. Throws, with the near matches, if there is none.
const Exercise& find_exercise(std::string_view name);

std::string starting_text(const Exercise& exercise);
std::string solution_text(const Exercise& exercise);
std::vector<std::string> hints(const Exercise& exercise);  // Each gives more away than the last.

// Whether the answer is the starting text, comments and spaces aside.
bool is_untouched(const Exercise& exercise, std::string_view answer);

// Makes the changes that `edit` lists. Each is a run of lines that start with "- ", which must
// occur once in the text, and then the lines with "+ " that replace them. Other lines are ignored.
std::string apply_edit(std::string text, std::string_view edit);

}  // namespace rootwalk::driver::learn
