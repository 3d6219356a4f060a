// Classic compiler bugs, to plant with --sabotage.
//
// Each is a wrong version of a replaceable step, so the stages know nothing of them. Each compiles
// without complaint and may well run, until an object moves at the wrong moment.
#pragma once

#include <span>
#include <string_view>

#include "driver/steps.h"

namespace rootwalk::driver {

struct Bug {
  std::string_view name;
  std::string_view description;
  void (*plant)(Steps& steps);
};

std::span<const Bug> bugs();

}  // namespace rootwalk::driver
