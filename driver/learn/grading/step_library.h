// From a learner's C++ to a step that the pipeline can call: the answer is compiled alone to a
// shared object, which exports one pointer, and that is loaded.
#pragma once

#include <optional>
#include <string>

#include "driver/learn/course/course.h"
#include "driver/system/files.h"
#include "pipeline/steps.h"

namespace rootwalk::driver::learn {

class StepLibrary {
 public:
  // Compiles the answer. Throws only if there is no C++ compiler.
  StepLibrary(const Exercise& exercise, const std::string& answer);

  // Why the answer didn't compile, if it didn't.
  const std::optional<std::string>& complaints() const { return complaints_; }

  // Our steps, with the answer in the place of one. Loading may run the learner's code.
  pipeline::Steps load() const;

 private:
  const Exercise& exercise_;
  TemporaryFolder folder_;
  std::optional<std::string> complaints_;
};

}  // namespace rootwalk::driver::learn
