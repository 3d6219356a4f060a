// One value's story: what each stage decided about it, and why, in sentences.
//
// The explorer's panel and `rootwalk explain` tell the same story. It belongs to a value of the
// input, and takes in all that the compiler made of that value: its base phi, its relocations, its
// registers and slots.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "viz/records.h"
#include "viz/shown_function.h"

namespace rootwalk::viz {

struct Chapter {
  std::string_view stage;  // The name of the stage that shows it.
  std::vector<std::string> sentences;
  std::size_t left_out = 0;
};

struct Story {
  std::vector<Chapter> chapters;  // In the pipeline's order.
  ir::ValueId base;               // If it is derived from another value of the input.
};

// For each value of the parsed function, with at most so many sentences in a chapter.
Table<ir::ValueId, Story> stories(const ShownFunction& shown, const StackMapBytes& stack_map,
                                  std::size_t most_sentences);

// One value's whole story, for a terminal: under the value's source line, and wrapped.
std::string story_text(const Compilation& compilation, ir::FunctionId function, ir::ValueId value);

}  // namespace rootwalk::viz
