// Shell completion. The scripts in packaging/ know nothing of the grammar, and ask the tool.
#pragma once

#include <span>
#include <string>

namespace rootwalk::driver::cli {

// What the last word may become, a line for each. The words are those after the tool's name. The
// one line `:files` or `:folders` leaves the job to the shell.
std::string completions(std::span<const std::string> words);

}  // namespace rootwalk::driver::cli
