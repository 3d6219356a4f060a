// The table of exercises: what each asks for, and how an answer to it is put to work.
//
// An answer is one file. In C++ it defines a step, which takes the place of ours in the pipeline.
// In IR it is a part of a program.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "driver/learn/course/coaches.h"
#include "driver/learn/course/drills.h"
#include "driver/learn/course/judges.h"
#include "pipeline/pipeline.h"
#include "pipeline/steps.h"

namespace rootwalk::driver::learn {

struct Step {
  std::string_view source;    // Its header and source file, without `.h` or `.cpp`.
  std::string_view function;  // In namespace rootwalk::steps.
  void (*plant)(pipeline::Steps&, void* function) = nullptr;
};

// One way to compile a program.
struct Mode {
  std::string_view flags;  // What a learner types to get these options.
  pipeline::CompileOptions options;
};

struct Grading {
  std::string_view stage;           // Whose picture goes with a failure.
  std::vector<Mode> modes{Mode{}};  // Each program is tried in each of these.
  Judge judge = nullptr;
  Drill drill = nullptr;
  Coach coach = nullptr;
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

}  // namespace rootwalk::driver::learn
