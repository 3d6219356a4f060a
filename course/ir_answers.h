// What keeps an answer in IR honest.
//
// The program around such an answer is in the learner's own file, so its output is no secret. And
// a program can print the right thing by luck, with a reference hidden from a collector that
// happens not to need it. So the grader also runs the answer on numbers that it can't foresee, and
// holds it to rules about `gc` and leaves.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "course/exercises.h"

namespace rootwalk::course {

// The supporting code of an exercise, changed by its `unseen.edit`. In that edit, `<LOW..HIGH>`
// stands for a number in that range, and `<any>` for any 64 bits.
struct UnseenSupport {
  std::string text;
  std::string description;  // The edit's first paragraph, and the lines that got numbers.
};

// The numbers depend on the answer's code as well as the seed. So one answer always gets the same
// verdict, but an answer that is changed to fit some numbers meets others.
std::vector<UnseenSupport> unseen_supports(const Exercise& exercise, std::string_view answer,
                                           std::uint64_t seed);

// Judges. The first is that of every exercise in IR: no call that may collect is marked as a leaf,
// or is in a function without `gc`.
void judge_safepoints(const pipeline::Work& ours, const pipeline::Work& yours);
void judge_derived_relocation(const pipeline::Work& ours, const pipeline::Work& yours);

}  // namespace rootwalk::course
