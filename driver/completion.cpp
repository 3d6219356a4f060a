// Shell completion. For `rootwalk show list.ll --function=la`, this finds the option in the
// grammar, sees that it takes a function's name, reads list.ll, and offers `--function=largest`.
#include <algorithm>
#include <cctype>
#include <filesystem>
#include <memory>
#include <set>
#include <vector>

#include "course/exercises.h"
#include "driver/clang.h"
#include "driver/command_line.h"
#include "ir/debug_info.h"
#include "ir/input.h"
#include "system/files.h"

namespace rootwalk::driver {
namespace {

using Names = std::set<std::string>;

// The words before the last, sorted out.
struct Typed {
  std::vector<std::string> operands;
  std::string function;
  std::vector<std::string>
      clang_flags;  // Only -I and -D: another flag might make clang write files.
  const Option* awaits_value = nullptr;
  bool is_past_dashes = false;
  ir::Target target = ir::Target::X64;
};

const Option* find_option(const Options& options, std::string_view name) {
  for (const Option& option : options) {
    if (name.starts_with('-') && (name == option.name || name == option.letter)) return &option;
  }
  return nullptr;
}

bool is_for_preprocessor(std::string_view word) {
  return word.starts_with("-I") || word.starts_with("-D");
}

Typed sort_out(const Options& options, std::span<const std::string> words) {
  Typed typed;
  for (const std::string& word : words) {
    const std::size_t equals = word.find('=');
    const Option* option = find_option(options, word.substr(0, equals));
    const bool is_target = typed.awaits_value && typed.awaits_value->name == "--target";
    if (word == (is_target ? "nvptx64" : "--target=nvptx64")) typed.target = ir::Target::Nvptx64;
    if (typed.awaits_value) {
      if (typed.awaits_value->takes == Takes::Function) typed.function = word;
      const std::string name(typed.awaits_value->name);
      if (is_for_preprocessor(name) && !word.empty()) typed.clang_flags.push_back(name + word);
      typed.awaits_value = nullptr;
    } else if (word == "--") {
      typed.is_past_dashes = true;
    } else if (word.size() > 2 && is_for_preprocessor(word)) {
      typed.clang_flags.push_back(word);
    } else if (!option) {
      typed.operands.push_back(word);
    } else if (equals == word.npos) {
      if (!option->is_flag()) typed.awaits_value = option;
    } else if (option->takes == Takes::Function) {
      typed.function = word.substr(equals + 1);
    }
  }
  return typed;
}

// The names of the input's functions, blocks or values. A file that can't be read has none.
Names names_in_input(Takes kind, const Typed& typed) try {
  std::error_code error;
  // Reading a pipe or a terminal would hang the shell.
  if (typed.operands.empty() || !std::filesystem::is_regular_file(typed.operands[0], error)) {
    return {};
  }
  const std::string path = std::filesystem::absolute(typed.operands[0]);
  constexpr std::uint32_t seconds_for_clang = 5;
  std::string text = is_c_file(path) ? translate_c(path, typed.clang_flags, seconds_for_clang).ir
                                     : system::read_file(path);
  if (is_bitcode(text)) text = disassemble(path, std::move(text));
  Diagnostics warnings;
  const ir::Module module =
      ir::parse(std::make_shared<Source>(path, std::move(text)), warnings, typed.target);

  Names names;
  const auto add = [&](ir::NameId name) {
    if (name) names.emplace(module.names[name]);
  };
  for (const ir::Function& function : module.functions) {
    const std::string& name = module.globals[function.global].name;
    if (kind == Takes::Function) {
      names.insert(name);
    } else if (!typed.function.empty() && typed.function != name) {
      continue;
    } else if (kind == Takes::Block) {
      for (const ir::Block& block : function.blocks) add(block.name);
    } else {
      for (const ir::Value& value : function.values) add(value.name);
      for (const VariablePart part : function.variables) {
        if (part) names.insert(module.source->debug_info().variables[part.variable].name);
      }
    }
  }
  return names;
} catch (const Error&) {
  return {};
}

// A name in the IR may hold any byte, and not every shell quotes what it puts on the command line.
bool needs_no_quotes(std::string_view name) {
  return std::all_of(name.begin(), name.end(), [](unsigned char letter) {
    return std::isalnum(letter) || letter == '_' || letter == '.' || letter == '-';
  });
}

// The names that start with `start`, each behind `lead`.
std::string offer(const Names& names, std::string_view lead, std::string_view start) {
  std::string lines;
  for (const std::string& name : names) {
    if (name.starts_with(start) && needs_no_quotes(name)) ((lines += lead) += name) += '\n';
  }
  return lines;
}

// The value starts at `word[from]`.
std::string complete_value(const Option& option, const Typed& typed, std::string_view word,
                           std::size_t from) {
  Names names;
  switch (option.takes) {
    case Takes::Nothing:
    case Takes::OptionalNumber:
    case Takes::Text:
    case Takes::Number: break;
    case Takes::File:
    case Takes::Files: return ":files\n";
    case Takes::Folder: return ":folders\n";
    case Takes::Choices:
      if (word.find(',') == word.npos) {
        names.emplace("none");
      } else {
        from = word.rfind(',') + 1;
      }
      [[fallthrough]];
    case Takes::Choice:
      for (const Choice& choice : option.choices) names.emplace(choice.name);
      break;
    case Takes::Function:
    case Takes::Block:
    case Takes::Value: names = names_in_input(option.takes, typed); break;
    case Takes::Exercise:
    case Takes::Exercises:
      for (const course::Exercise& exercise : course::exercises()) names.emplace(exercise.name);
      break;
  }
  return offer(names, word.substr(0, from), word.substr(from));
}

std::string complete_options(const Command& command, std::span<const std::string> before,
                             std::string_view word) {
  Invocation unused;
  Options options = command.options(unused);
  if (command.compiles) {
    for (const Option& option : compile_options(unused)) options.push_back(option);
  }

  const Typed typed = sort_out(options, before);
  if (typed.is_past_dashes) return ":files\n";
  if (typed.awaits_value) return complete_value(*typed.awaits_value, typed, word, 0);
  const std::size_t equals = word.find('=');
  if (const Option* option = find_option(options, word.substr(0, equals));
      option && equals != word.npos) {
    return complete_value(*option, typed, word, equals + 1);
  }
  if (const Option* option = find_option(options, word.substr(0, 2));
      option && option->takes == Takes::Choice) {
    return complete_value(*option, typed, word, 2);  // As in `-Werror`.
  }

  Names names = {"--help"};
  std::size_t operands = 0;
  for (const Option& option : options) {
    if (!option.is_operand()) {
      names.emplace(option.name);
    } else if (!word.starts_with('-') &&
               (operands++ == typed.operands.size() || option.takes_many())) {
      return complete_value(option, typed, word, 0);
    }
  }
  return offer(names, "", word);
}

std::string complete(const Command& command, std::span<const std::string> before,
                     std::string_view word) {
  if (command.commands.empty()) return complete_options(command, before, word);
  Names names;
  if (word.starts_with('-')) names = {"--help", "--version"};
  for (const Command& inner : command.commands) {
    if (!before.empty() && before[0] == inner.name) return complete(inner, before.subspan(1), word);
    names.emplace(inner.name);
  }
  return before.empty() ? offer(names, "", word) : "";
}

}  // namespace

std::string completions(std::span<const std::string> words) {
  if (words.empty()) return complete(root_command(), {}, "");
  return complete(root_command(), words.first(words.size() - 1), words.back());
}

}  // namespace rootwalk::driver
