// From the words of a command line to what they ask for.
#pragma once

#include <string>
#include <variant>
#include <vector>

#include "driver/commands/invocation.h"

namespace rootwalk::driver::cli {

// The words are those after the tool's name. Gives an exit status instead of an invocation if it
// has printed a complaint, or something about the tool itself: its help or its version, say.
std::variant<Invocation, int> parse(const std::vector<std::string>& words);

}  // namespace rootwalk::driver::cli
