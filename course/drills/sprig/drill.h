// Grading a front end. The learner's generator is given one Sprig program after another, and its IR
// must satisfy `rootwalk check`, compile with --verify, and print under stress what the interpreter
// prints. The input is chosen only then, so the generator can't run the program itself.
#pragma once

#include "course/drills/drill.h"

namespace rootwalk::course {

void drill_front_end(const Drilling& drilling);

// Throws if an instructor's `.sprig` file could test nobody: it doesn't parse, has no meaning, or
// runs too long. Does nothing for any other file.
void require_usable_sprig(const ExtraProgram& program);

}  // namespace rootwalk::course
