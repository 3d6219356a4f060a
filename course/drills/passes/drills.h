// The drills of the steps in passes/steps/. Each is in the file that has its step's name.
//
// All of these steps take a graph, so the drills share the rest of this folder: questions.h asks
// and shrinks, sketch.h shows an input, and graphs.h and code.h make them.
#pragma once

#include "course/drills/drill.h"

namespace rootwalk::course {

void drill_liveness(const Drilling& drilling);
void drill_bases(const Drilling& drilling);
void drill_lanes(const Drilling& drilling);
void drill_relocation(const Drilling& drilling);
void drill_polls(const Drilling& drilling);
void drill_may_collect(const Drilling& drilling);
void drill_barriers(const Drilling& drilling);

}  // namespace rootwalk::course
