// What a Sprig program ought to print, found by walking its tree.
//
// The interpreter shares nothing with any answer: it has no tags, and makes no use of the lists of
// captures. A closure simply remembers every variable that was in scope.
#pragma once

#include <cstdint>
#include <string>

#include "course/steps/sprig.h"

namespace rootwalk::sprig {

// Throws an Error if the program has no meaning, as when it adds a pair. It also throws if the
// program runs too long or too deep to be tried with a collection at every allocation.
std::string interpret(const Program& program, std::int64_t input);

}  // namespace rootwalk::sprig
