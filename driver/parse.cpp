// From the words of a command line to an Invocation, or to the help.
//
// This is the one file that includes CLI11, which is slow to compile.
#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <span>

#include "driver/clang.h"
#include "driver/command_line.h"
#include "ir/prose.h"
#include "system/messages.h"

namespace rootwalk::driver {
namespace {

using Words = std::vector<std::string>;
using Parsed = std::variant<Invocation, int>;

// ---- Help ----

std::string list_choices(const Options& options) {
  std::string text;
  for (const Option& option : options) {
    if (!option.needs_list_of_choices()) continue;
    std::size_t width = 0;
    for (const Choice& choice : option.choices) width = std::max(width, choice.name.size());
    text += fmt::format("Choices for {}:\n", option.name);
    for (const auto& [name, description] : option.choices) {
      text += description.empty() ? fmt::format("  {}\n", name)
                                  : fmt::format("  {:<{}}  {}\n", name, width, description);
    }
    text += '\n';
  }
  return text;
}

std::string footer(const Command& command) {
  std::string text;
  if (command.passes_arguments) text += "Words after -- are the program's arguments.\n";
  if (!command.notes.empty()) text += fmt::format("{}\n", command.notes);
  if (!command.examples.empty()) {
    text += text.empty() ? "Examples:\n" : "\nExamples:\n";
    for (const auto line : split(command.examples, "\n")) text += fmt::format("  {}\n", line);
  }
  return text;
}

std::string overview(const std::string& path, const Command& group) {
  std::string text = fmt::format("{}\nUsage: {} COMMAND ...\n\nCommands:\n", group.summary, path);
  for (const Command& command : group.commands) {
    text += fmt::format("  {:<10}{}\n", command.name, command.summary);
  }
  return fmt::format(
      "{}\n{}\n'{} COMMAND --help' lists a command's options; 'rootwalk --version' prints the "
      "version.\n",
      text, footer(group), path);
}

// ---- Parsing ----

CLI::Option* add_taker(CLI::App& app, const Option& option) {
  std::string names(option.name);
  if (!option.letter.empty()) names = fmt::format("{},{}", option.letter, option.name);
  if (option.takes == Takes::Nothing) return app.add_flag(names, *option.flag);
  if (option.takes == Takes::OptionalNumber) return app.add_flag(names)->each(option.take);
  if (option.takes_many()) {
    return app.add_option(names)->expected(1, -1)->allow_extra_args()->each(option.take);
  }
  if (option.repeats) return app.add_option(names)->take_all()->each(option.take);
  CLI::Option* added = app.add_option_function<std::string>(names, option.take);
  return option.is_operand() ? added : added->take_last();  // Given twice, the last counts.
}

// CLI11 takes longer to learn all of a command's options than we take to compile a small file. So
// unless the words may ask for help, it is not told of the long options that none of them names.
Options narrowed(Options options, const Words& words) {
  const auto may_ask_for_help = [](const std::string& word) {
    return word.starts_with("--") ? word.starts_with("--help")
                                  : word.starts_with('-') && word.find('h') != word.npos;
  };
  if (std::ranges::any_of(words, may_ask_for_help)) return options;
  std::erase_if(options, [&](const Option& option) {
    const auto names_it = [&](const std::string& word) { return word.starts_with(option.name); };
    return option.name.starts_with("--") && option.letter.empty() && !option.is_required &&
           std::ranges::none_of(words, names_it);
  });
  return options;
}

void add(CLI::App& app, const Options& options) {
  for (const Option& option : options) {
    CLI::Option* added = add_taker(app, option);
    added->description(std::string(option.help))->type_name(option.placeholder);
    added->required(option.is_required);
    if (option.excludes.empty()) continue;
    if (CLI::Option* other = app.get_option_no_throw(std::string(option.excludes))) {
      added->excludes(other);
    }
  }
}

// Adds a word for each time that the option was given and counts.
void spell_as_given(const CLI::App& app, const Option& option, Words& words) {
  const std::string name(option.name);
  std::span<const std::string> values = app.get_option(name)->results();
  if (values.empty() || (option.flag && !*option.flag)) return;
  if (!option.repeats) values = values.last(1);
  for (const std::string& value : values) {
    const bool is_bare = option.flag || (option.is_flag() && value == "true");
    words.push_back(
        system::shell_word(is_bare ? name : fmt::format("{}{}{}", name, option.joint(), value)));
  }
}

// Most options that shape a compilation are about the collector, or about x86-64's back end.
void refuse_options_for_x86_64(const Invocation& invocation) {
  if (invocation.compile.target == ir::Target::X64) return;
  for (const std::string& word : invocation.compile_words) {
    if (word.starts_with("-W") || word == "--stats" || word == "--verify") continue;
    throw BadUsage(fmt::format("unsupported with --target=nvptx64: {}", word));
  }
}

Parsed parse_options(const std::string& path, const Command& command, Words words) {
  Invocation invocation{.command = command.perform};
  const auto dashes = std::find(words.begin(), words.end(), "--");
  if (command.passes_arguments && dashes != words.end()) {
    invocation.program_arguments.assign(dashes + 1, words.end());
    words.erase(dashes, words.end());
  }

  CLI::App app(std::string(command.summary), path);
  const Options own = narrowed(command.options(invocation), words);
  const Options compiling =
      command.compiles ? narrowed(compile_options(invocation), words) : Options();
  add(app, own);
  app.option_defaults()->group("Compiling");
  add(app, compiling);
  try {
    app.parse(Words(words.rbegin(), words.rend()));
    // CLI11 reads `-O2` as `-O` and the operand `-2`.
    for (const std::string& input : invocation.inputs) {
      const bool was_given = std::ranges::count(words, input) != 0;
      if (!was_given && input.starts_with('-')) throw CLI::ExtrasError(Words{input});
    }
  } catch (const CLI::CallForHelp&) {
    app.get_formatter()->column_width(34);
    fmt::print("{}{}{}{}", app.help(), list_choices(own), list_choices(compiling), footer(command));
    return success;
  } catch (const CLI::ExtrasError& error) {
    const bool has_c = command.compiles && std::ranges::any_of(invocation.inputs, is_c_file);
    throw BadUsage(
        fmt::format("{}{}", error.what(),
                    has_c ? "\nA flag for clang is written as in --clang-flag=-Wall." : ""));
  } catch (const CLI::ParseError& error) {
    throw BadUsage(error.what());
  }
  if (command.check) command.check(invocation);
  if (!invocation.clang_flags.empty() && std::ranges::none_of(invocation.inputs, is_c_file)) {
    throw BadUsage("-I, -D and --clang-flag are for an input in C, whose name ends in .c");
  }
  for (const Option& option : compiling) {
    spell_as_given(app, option,
                   option.is_for_clang ? invocation.clang_words : invocation.compile_words);
  }
  for (const Option& option : own) {
    if (option.shapes_run) spell_as_given(app, option, invocation.run_words);
    if (option.shapes_code) spell_as_given(app, option, invocation.compile_words);
  }
  refuse_options_for_x86_64(invocation);
  return invocation;
}

const Command& find_command(const Command& group, const std::string& name) {
  std::vector<Choice> choices;
  for (const Command& command : group.commands) choices.push_back({std::string(command.name)});
  return group.commands[read_choice("command", name, choices)];
}

int answer(std::string_view text) {
  fmt::print("{}", text);
  return success;
}

// The path is the words that led to the command: "rootwalk learn".
Parsed parse_command(const std::string& path, const Command& command, const Words& words) try {
  if (command.commands.empty()) return parse_options(path, command, words);
  if (words.empty()) {
    fmt::print(stderr, "{}", overview(path, command));
    return bad_usage;
  }
  const std::string& first = words[0];
  Words rest(words.begin() + 1, words.end());
  if (first == "help" && !rest.empty()) {
    rest.emplace_back("--help");
    return parse_command(path, command, rest);
  }
  if (first == "--help" || first == "-h" || first == "help") return answer(overview(path, command));
  if (first == "--version") return answer("rootwalk " ROOTWALK_VERSION "\n");
  if (first == "--manual-page") return answer(manual_page());
  if (first == "--complete") return answer(completions(rest));
  return parse_command(path + ' ' + first, find_command(command, first), rest);
} catch (const BadUsage& error) {
  fmt::print(stderr, "rootwalk: error: {}\nTry '{} --help'.\n", error.what(), path);
  return bad_usage;
}

}  // namespace

Parsed parse(const Words& words) { return parse_command("rootwalk", root_command(), words); }

}  // namespace rootwalk::driver
