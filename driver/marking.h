// What the instructor's options of `rootwalk learn` share.
#pragma once

#include <vector>

#include "course/grader.h"
#include "driver/commands.h"

namespace rootwalk::driver {

// What --programs and --seed ask for.
course::ExtraTests extra_tests(ReportingCompiler& compiler, const Invocation& invocation);

// Those that the command names, each once; or, if it names none, all.
std::vector<const course::Exercise*> named_exercises(const Invocation& invocation);

}  // namespace rootwalk::driver
