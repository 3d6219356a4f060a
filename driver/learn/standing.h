// Where a learner stands: the verdicts on the answers in a workspace.
#pragma once

#include "driver/learn/course/course.h"
#include "driver/learn/grading/grader.h"
#include "driver/learn/workspace.h"

namespace rootwalk::driver::learn {

// Grades afresh, and has the workspace remember the result.
Verdict grade_file(const Workspace& workspace, const Exercise& exercise);

bool is_started(const Workspace& workspace, const Exercise& exercise);

// These two believe what the workspace remembers, and grade only answers that it hasn't seen.
Status status_of(const Workspace& workspace, const Exercise& exercise);
const Exercise* next_exercise(const Workspace& workspace);  // The first that doesn't pass, or null.

}  // namespace rootwalk::driver::learn
