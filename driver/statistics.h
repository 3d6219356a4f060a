// What `--stats` prints: the stages' counts and times, for the stages that ran.
#pragma once

#include <string>

#include "driver/pipeline.h"

namespace rootwalk::driver {

std::string describe_statistics(const Work& work);

}  // namespace rootwalk::driver
