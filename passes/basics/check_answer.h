// Refusing a step's answer.
//
// A step (passes/steps/) may be a learner's, so nothing in its answer is used as an index before it
// has been checked. A wrong step must give an error or wrong code, and never a crash.
#pragma once

#include <string>
#include <string_view>

#include "ir/diagnostic.h"

namespace rootwalk::passes {

[[noreturn]] inline void reject_answer(std::string_view step, std::string_view fault) {
  throw Error("the " + std::string(step) + " step " + std::string(fault));
}

// Unless the condition holds, throws an error such as "the base step left a reference's base
// unknown". There `step` is "base", and `fault` is the rest.
inline void check_answer(bool holds, std::string_view step, std::string_view fault) {
  if (!holds) reject_answer(step, fault);
}

}  // namespace rootwalk::passes
