// What stands for a forked child in WebAssembly, which has no processes.
//
// The recorder and the grader run a program by `system::run_in_child`, since a run takes over the
// runtime's one heap and ends with `exit`. All that such a child can change is the module's memory.
// So child.cpp copies the memory, runs the task until it returns, exits or crashes, and copies the
// memory back. What the task printed is in files, which Emscripten keeps outside that memory.
#pragma once

namespace rootwalk::playground {

// Nothing can interrupt such a child, so it must look at the clock itself now and then.
void end_child_if_late();

}  // namespace rootwalk::playground
