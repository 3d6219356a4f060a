// The picture that goes with a failed trial.
#pragma once

#include <string>

#include "driver/learn/grading/trial.h"

namespace rootwalk::driver::learn {

struct Illustration {
  std::string caption;
  std::string dot;  // Empty if there is no picture.
};

// The function that failed, as the answer left it; or as the solution does, if it got nowhere.
Illustration illustrate(const Trial& trial, const Failure& failure);

}  // namespace rootwalk::driver::learn
