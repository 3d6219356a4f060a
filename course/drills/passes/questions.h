// A *question* is one input for a step, with the means to judge the answer. A drill asks three
// kinds, in this order:
//
//   1. The classic cases, made by hand: a diamond, a loop, a cursor. Most mistakes end here.
//   2. Generated ones, from small to large. One that fails is shrunk before it is shown.
//   3. Long chains, for a step that gives up after some number of rounds.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>

#include "course/drills/drill.h"
#include "course/drills/passes/choices.h"
#include "course/drills/passes/sketch.h"

namespace rootwalk::course::questions {

using Finding = std::optional<Fault>;  // Nothing if the answer is right.

struct Question {
  Sketch sketch;
  std::function<Finding(const pipeline::Steps& yours)> put_to;
};

// Each throws an Error at a wrong answer.
void ask(const Drilling& drilling, const Question& question);
void ask_generated(const Drilling& drilling, const std::function<Question(Choices&)>& generate);

// The last is more than a hundred rounds, or a set of 128 bits, can cope with. Yet a right answer
// that takes cubic time still passes.
inline constexpr std::array<std::uint32_t, 6> chain_lengths = {4, 7, 12, 24, 64, 130};

}  // namespace rootwalk::course::questions
