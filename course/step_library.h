// From a learner's C++ file to a function that the pipeline can call.
//
// The file alone is compiled, against the tool's own copies of the steps' headers, to a shared
// object. That exports one pointer, to the step. Whoever loads it runs the learner's code, so the
// grader does that only in a child process.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "course/exercises.h"
#include "system/files.h"

namespace rootwalk::course {

class StepLibrary {
 public:
  // Compiles the text, which messages call `file_name`. It may include a header of its own from
  // `own_folder`, if that is given. Throws only if there is no C++ compiler.
  StepLibrary(const Step& step, std::string_view file_name, std::string_view text,
              const std::string& own_folder = {});

  // Why it doesn't compile, or "" if it does.
  const std::string& complaints() const { return complaints_; }

  // Gives the learner's function.
  void* load() const;

 private:
  system::TemporaryFolder folder_;
  std::string complaints_;
};

// The steps of the pipeline that a file seems to define, going by the names in it.
std::vector<Step> steps_defined_in(std::string_view text);

}  // namespace rootwalk::course
