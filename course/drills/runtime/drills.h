// The drills of the runtime's three large steps, and what they share.
//
// Each of those steps is given an interface, such as a Heap, and the drill plays its owner. So it
// hears every call that the step makes, and can object to a wrong one at once.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "course/drills/drill.h"

namespace rootwalk::course {

void drill_copying(const Drilling& drilling);   // heaps.cpp
void drill_walking(const Drilling& drilling);   // stacks.cpp
void drill_stopping(const Drilling& drilling);  // schedules.cpp

// Notices a recursion as deep as the input is long, without the millions of objects that it would
// take to overflow the stack.
class DepthGauge {
 public:
  static constexpr std::size_t long_input = 2000;

  // For each call that the step makes of its owner.
  bool is_too_deep() {
    const auto here = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));
    lowest_ = std::min(lowest_, here);
    highest_ = std::max(highest_, here);
    return highest_ - lowest_ > 12 * long_input;  // No call takes under 16 bytes.
  }

 private:
  std::uintptr_t lowest_ = UINTPTR_MAX;
  std::uintptr_t highest_ = 0;
};

}  // namespace rootwalk::course
