// The inputs of the two drills on slots. Each is the SlotProblem of a small function, which is
// written as calls that read like its IR:
//
//     SlotExample example;
//     const auto a = example.other();             // %a = ...
//     const auto after = example.statepoint({a}); // a statepoint, and the relocate of %a
//     example.statepoint(after);                  // a second one, which needs that relocate
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "isel/steps/slot_problem.h"

namespace rootwalk::course {

struct SlotExample {
  using Values = std::vector<std::uint32_t>;

  std::string what;  // "a phi whose inputs agree"
  std::vector<steps::SlotValue> values;
  Values inputs;
  Values needs;
  Values first_need{0};

  // Each of these adds a value, and returns its number.
  std::uint32_t other(std::uint32_t size = 8);
  std::uint32_t constant();
  std::uint32_t bitcast(std::uint32_t input);
  std::uint32_t phi(const Values& merged);
  std::uint32_t relocate(std::uint32_t input, std::uint32_t need);

  void set_inputs(std::uint32_t value, Values list);  // For a loop's phi, once the latch is known.

  // Adds a statepoint that needs each of these in a slot, and returns their relocates.
  Values statepoint(const Values& recorded);

  steps::SlotProblem problem() const { return {values, inputs, needs, first_need}; }
};

// The classic cases, and then random functions that grow.
std::vector<SlotExample> slot_examples(std::uint64_t seed);

}  // namespace rootwalk::course
