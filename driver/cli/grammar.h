// The command line's grammar, as plain data.
//
// Parsing, --help, the manual page and shell completion all read it, so they can't disagree.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "driver/commands/invocation.h"

namespace rootwalk::driver::cli {

// A command line that makes no sense. Unlike an Error, it has nothing to do with any input.
struct BadUsage : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// What an option's value stands for.
enum class Takes : std::uint8_t {
  Nothing,         // It is a flag.
  OptionalNumber,  // It is a flag, which `=N` may follow.
  Number,
  Choice,
  Choices,  // Any number of them, with commas between.
  File,
  Files,  // A word for each.
  Folder,
  Function,  // These three are names in the input.
  Block,
  Value,
  Exercise,
};

struct Choice {
  std::string name;
  std::string_view description;  // May be empty.
};

// An option such as `--isel`, or an operand such as `FILE`, whose name has no dash.
struct Option {
  std::string_view name;
  std::string_view letter;  // `-o`, if it has a short name too.
  Takes takes = Takes::Nothing;
  std::string placeholder;  // What the help calls its value.
  std::string_view help;
  std::vector<Choice> choices;
  bool is_required = false;
  std::string_view excludes;  // The name of an earlier option.

  bool* flag = nullptr;                          // If it takes nothing.
  std::function<void(const std::string&)> take;  // Otherwise. Throws BadUsage.

  bool is_operand() const { return !name.starts_with('-'); }
  bool is_flag() const { return takes == Takes::Nothing || takes == Takes::OptionalNumber; }
  // A few short choices are their own placeholder: `dag|fast`.
  bool needs_list_of_choices() const {
    return !choices.empty() && !placeholder.starts_with(choices[0].name);
  }
};

using Options = std::vector<Option>;

struct Command {
  std::string_view name;
  std::string_view summary;
  std::string_view notes;
  std::string_view examples;  // A line for each.

  std::span<const Command> commands;  // If there are any, the members below are unused.

  // Options that fill in the invocation. Start-up is short because only one command's are made.
  Options (*options)(Invocation&) = nullptr;
  bool compiles = false;                       // It also has `compile_options`.
  bool passes_arguments = false;               // The words after `--` are a program's.
  void (*check)(const Invocation&) = nullptr;  // For rules about several options. Throws BadUsage.
  decltype(Invocation::command) perform = nullptr;
};

// `rootwalk` itself, with all the others below it.
const Command& root_command();

Options compile_options(Invocation& invocation);

}  // namespace rootwalk::driver::cli
