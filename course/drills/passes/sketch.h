// A *sketch* is a drill's input as the learner sees it: boxes of text, joined by arrows. It is
// shown twice, as a picture in which the fault is marked, and as a line for each box:
//
//     block 0: define r0; go to 1
//     block 1: use 0 of r0; safepoint 0; go to 1 or 2
//     block 2: return
//
// Of a long input, only the two ends and the boxes round the fault are shown.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "course/drills/drill.h"
#include "course/drills/passes/graphs.h"

namespace rootwalk::course::questions {

struct Sketch {
  std::string activity;   // Completes "While ...".
  std::string_view noun;  // What a box is: a block, a node or a function.
  std::vector<std::vector<std::string>> boxes;
  Edges arrows;
};

// What is wrong with an answer, and where.
struct Fault {
  std::string message;
  std::string note;  // The reason, or the rule of the step's header that was broken.
  std::optional<std::uint32_t> box;
  std::optional<std::size_t> line;  // In that box.
  Path path;                        // The arrows that prove it.
};

Example present(const Sketch& sketch, const Fault& fault = {});

std::string in_words(const Path& path);  // `0 -> 1 -> 3`

// `1, 2 or 3`, if the conjunction is "or".
std::string listed(const std::vector<std::uint32_t>& numbers, std::string_view conjunction);

// The last line of a block: `go to 1 or 2`, or `return`.
std::string describe_exit(const std::vector<std::uint32_t>& successors);

}  // namespace rootwalk::course::questions
