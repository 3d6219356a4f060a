// A *drill* calls the learner's step directly, on small made-up inputs, and holds each answer to
// the contract in the step's header.
//
// Running programs is not enough, because later stages hide a step's mistakes. A base search that
// calls every phi a conflict still gives safe code, and one that is wrong only in a rare loop may
// meet no such loop. And when a program does fail, it fails far from the cause. A drill's input is
// a few lines long, so its verdict can name the very node, lane or byte:
//
//     While finding the bases of these 3 nodes:
//       0: a base
//       1: 0 plus an offset
//       2: a merge of 0 and 1
//     error: node 2 has the base 0 on every path, but your step says Conflict
//
// A drill checks the contract, and not likeness to our step: where the header allows two answers,
// both pass. It starts with its smallest inputs, and throws an Error at the first wrong answer.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "pipeline/pipeline.h"

namespace rootwalk::course {

// One input, as the learner will see it if the step fails on it.
struct Example {
  std::string activity;  // Completes "While ...", as in "decoding an empty section".
  std::string input;     // A few lines, in the words of the step's header.
  std::string dot;       // A picture of it.
  std::string program;   // IR that the step made of it, if any, for the learner to look at.
};

// A file of an instructor's `--programs` folder.
struct ExtraProgram {
  std::string path;
  std::string text;  // C has been turned into IR.
  std::string gc;    // If not empty, the strategy of each function that names none.
};

struct Drilling {
  const pipeline::Steps& yours;
  std::uint64_t seed = 0;  // For the inputs that are generated. An instructor may choose another.
  // The step may never come back, so a drill shows each input before the call. To mark the fault in
  // the picture, it shows the input once more before it throws. The verdict has the last one shown.
  std::function<void(const Example&)> show;

  // For a step that is no part of the pipeline.
  void* function = nullptr;
  std::span<const ExtraProgram> programs;
};

using Drill = void (*)(const Drilling& drilling);

// A *judge* reads two compilations of one program, ours and the learner's, and throws an Error
// where the learner's is safe but misses the point, as a stack map with one wrong byte may be.
using Judge = void (*)(const pipeline::Work& ours, const pipeline::Work& yours);

struct StepChecks {
  std::string_view function;
  Drill drill = nullptr;
  Judge judge = nullptr;  // Most steps need none.
};

const StepChecks& checks_of(std::string_view function);  // In drills.cpp.

}  // namespace rootwalk::course
