// The command line: its grammar as plain data, and the three readers of that grammar.
//
// grammar.cpp lists every command and option once. Parsing (with --help), the manual page and shell
// completion all read that list, so they can't disagree.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "driver/commands.h"

namespace rootwalk::driver {

// A command line that makes no sense. Unlike an Error, it has nothing to do with any input.
struct BadUsage : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// What an option's value stands for.
enum class Takes : std::uint8_t {
  Nothing,         // It is a flag.
  OptionalNumber,  // It is a flag, which `=N` may follow.
  Number,
  Text,
  Choice,
  Choices,  // Any number of them, with commas between.
  File,
  Files,  // A word for each.
  Folder,
  Function,  // These three are names in the input.
  Block,
  Value,
  Exercise,
  Exercises,  // A word for each.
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
  bool repeats = false;       // Each of its values counts, and not only the last.
  bool shapes_run = false;    // It is among an invocation's `run_words`.
  bool is_for_clang = false;  // Or among its `clang_words`.
  bool shapes_code = false;   // Or among its `compile_words`, as all `compile_options` are.
  std::string_view excludes;  // The name of an earlier option.

  bool* flag = nullptr;                          // If it takes nothing.
  std::function<void(const std::string&)> take;  // Otherwise. Throws BadUsage.

  bool is_operand() const { return !name.starts_with('-'); }
  bool takes_many() const { return takes == Takes::Files || takes == Takes::Exercises; }
  bool is_flag() const { return takes == Takes::Nothing || takes == Takes::OptionalNumber; }
  // What stands between the name and the value: `--isel=fast`, but `-Iinclude`.
  const char* joint() const { return name.starts_with("--") ? "=" : ""; }
  // The help lists the choices apart, unless the placeholder has them all, as `dag|fast` does.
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

  // Makes options that fill in the invocation. Only the chosen command's are made, to start sooner.
  Options (*options)(Invocation&) = nullptr;
  bool compiles = false;                       // It also has `compile_options`.
  bool passes_arguments = false;               // The words after `--` are a program's.
  void (*check)(const Invocation&) = nullptr;  // For rules about several options. Throws BadUsage.
  decltype(Invocation::command) perform = nullptr;
};

// `rootwalk` itself, with all the others below it.
const Command& root_command();

Options compile_options(Invocation& invocation);
Options recording_options(Invocation& invocation);  // Those of `viz --run`, for the playground.

// The index of the choice that the word names. Throws BadUsage, in which the noun says what the
// choices are: "there is no stage 'dga'".
std::size_t read_choice(std::string_view noun, std::string_view word,
                        const std::vector<Choice>& choices);

// ---- The readers ----

// The words are those after the tool's name. Gives an exit status instead of an invocation if it
// has printed a complaint, or something about the tool itself: its help or its version, say.
std::variant<Invocation, int> parse(const std::vector<std::string>& words);

// rootwalk(1), in the language of `man`.
std::string manual_page();

// For the shells' scripts in packaging/, which know nothing of the grammar. Takes the words after
// the tool's name, and lists what the last may become, a line for each. The one line `:files` or
// `:folders` leaves the job to the shell.
std::string completions(std::span<const std::string> words);

}  // namespace rootwalk::driver
