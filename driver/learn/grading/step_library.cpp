#include "driver/learn/grading/step_library.h"

#include <dlfcn.h>
#include <fmt/core.h>

#include <cstdlib>
#include <filesystem>
#include <string_view>
#include <vector>

#include "driver/learn/course/material.h"
#include "driver/system/cxx_compiler.h"
#include "driver/system/process.h"
#include "driver/text/excerpt.h"
#include "driver/text/strings.h"
#include "ir/diagnostic.h"
#include "ir/prose.h"

namespace rootwalk::driver::learn {
namespace {

constexpr const char* library_file = "step.so";
constexpr const char* exported_pointer = "rootwalk_step";
constexpr std::uint32_t seconds_to_compile = 120;
constexpr std::size_t most_lines_of_complaints = 40;

// CXX is a program's path, which may hold spaces, or a command such as `ccache g++`.
std::vector<std::string> compiler_command() {
  const char* variable = std::getenv("CXX");
  const std::string_view chosen = variable ? variable : "";
  std::error_code ignored;
  if (std::filesystem::is_regular_file(chosen, ignored)) return {std::string(chosen)};

  std::vector<std::string> words;
  for (const std::string_view word : split(chosen, " ")) {
    if (!word.empty()) words.emplace_back(word);
  }
  if (words.empty()) words = {cxx_compiler()};
  return words;
}

void write_sources(const Exercise& exercise, const std::string& answer,
                   const TemporaryFolder& folder) {
  for (const auto& [path, text] : public_headers()) {
    write_file_and_its_folders(folder / fmt::format("include/{}", path), text);
  }
  write_file(folder / exercise.file_name(), answer);
  write_file(folder / "export.h",
             fmt::format("#include \"{}.h\"\nextern \"C\" {{\n[[gnu::visibility(\"default\")]] "
                         "auto {} = &rootwalk::steps::{};\n}}\n",
                         exercise.step.source, exported_pointer, exercise.step.function));
}

Outcome run_compiler(const Exercise& exercise, const TemporaryFolder& folder) {
  // With `-z defs`, a step that the answer doesn't define is an error, and never quietly ours.
  std::vector<std::string> words = compiler_command();
  words.insert(
      words.end(),
      {"-std=c++20", "-O0", "-pipe", "-D_GLIBCXX_ASSERTIONS", "-Werror=return-type", "-fPIC",
       "-fvisibility=hidden", "-shared", "-Wl,-z,defs", "-I", folder / "include", "-include",
       folder / "export.h", folder / exercise.file_name(), "-o", folder / library_file});
  const std::optional<Outcome> outcome =
      run_process({.words = words, .time_limit = seconds_to_compile});
  if (!outcome) {
    throw Error(
        fmt::format("cannot find '{}'; install a C++20 compiler, or name one in CXX", words[0]));
  }
  return *outcome;
}

std::string describe_failure(const Step& step, const Outcome& outcome,
                             const TemporaryFolder& folder) {
  if (outcome.timed_out) {
    return fmt::format("The compiler did not finish in {} seconds.\n", seconds_to_compile);
  }
  // Without the temporary folder, the paths are those of the workspace.
  const std::string messages = replace_all(outcome.err, folder.path() + '/', "");
  std::string text = "It does not compile.\n" + excerpt(messages, most_lines_of_complaints, "  ");
  if (messages.find("undefined") != messages.npos &&
      messages.find(step.function) != messages.npos) {
    text += fmt::format("Define rootwalk::steps::{} just as include/{}.h declares it.\n",
                        step.function, step.source);
  }
  return text;
}

}  // namespace

StepLibrary::StepLibrary(const Exercise& exercise, const std::string& answer)
    : exercise_(exercise) {
  write_sources(exercise, answer, folder_);
  const Outcome outcome = run_compiler(exercise, folder_);
  if (outcome.status != 0) complaints_ = describe_failure(exercise.step, outcome, folder_);
}

pipeline::Steps StepLibrary::load() const {
  void* library = dlopen((folder_ / library_file).c_str(), RTLD_NOW | RTLD_LOCAL);
  void* pointer = library ? dlsym(library, exported_pointer) : nullptr;
  if (!pointer) throw Error(dlerror());
  pipeline::Steps steps;
  exercise_.step.plant(steps, *static_cast<void**>(pointer));
  return steps;
}

}  // namespace rootwalk::driver::learn
