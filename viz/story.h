// One value's story: what each stage decided about it, and why, in sentences.
//
// The explorer's panel and `rootwalk explain` tell the same story. It belongs to a value of the
// input, and takes in all that the compiler made of that value: its base phi, its relocations, its
// registers and slots.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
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

// Each variable of the user's source, with the values of the input that it is kept in or is given.
// A member, such as `pair.left`, has an entry of its own, and also counts for `pair`.
std::map<std::string, std::vector<ir::ValueId>> values_by_variable(const ShownFunction& shown);

// Tells whole stories for a terminal: under the lines that define the value, and wrapped. It works
// out all of a function's at once, so ask for one function's values in a row.
class Storyteller {
 public:
  explicit Storyteller(const Compilation& compilation)
      : compilation_(compilation), stack_map_(compilation) {}

  std::string tell(ir::FunctionId function, ir::ValueId value);

 private:
  const Compilation& compilation_;
  StackMapBytes stack_map_;
  std::optional<ShownFunction> shown_;
  Table<ir::ValueId, Story> stories_;
};

}  // namespace rootwalk::viz
