// walk-stack (chapter 13). You are given the frame that called the runtime. Tell the collector
// where its roots are, and then those of its caller, and so on. Read
// include/runtime/steps/walk_stack.h first. Location is in include/runtime/format/stack_map.h.
//
// This runs inside the program, so print to stderr and leave stdout to it.
#include "runtime/steps/walk_stack.h"

namespace rootwalk::steps {

void walk_stack(Frame frame, Stack& stack) {
  // For example, const CallSite* site = stack.site_of(frame);
  // Reach the program's memory only through stack.word_at(address).
}

}  // namespace rootwalk::steps
