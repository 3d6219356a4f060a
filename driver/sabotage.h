// Classic compiler bugs, to plant with --sabotage.
//
// Each is a wrong version of a replaceable step, so the stages know nothing of them. Each compiles
// without complaint and may well run, until an object moves at the wrong moment.
#pragma once

#include <span>
#include <string_view>

#include "driver/pipeline.h"
#include "driver/steps.h"

namespace rootwalk::driver {

struct Bug {
  std::string_view name;
  std::string_view description;
  void (*plant)(Steps& steps);
};

std::span<const Bug> bugs();

// A run shows a bug's harm but not its cause, and wrong output looks like any other. So however the
// run ends, this has the root checker's finding printed last. The work must have kept its code.
void explain_after_run(const Work& work, runtime::Hooks& hooks);

}  // namespace rootwalk::driver
