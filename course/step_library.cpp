#include "course/step_library.h"

#include <dlfcn.h>
#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <cctype>
#include <cstdint>
#include <cstdlib>

#include "course/grader.h"
#include "ir/prose.h"
#include "system/messages.h"
#include "system/process.h"

namespace rootwalk::course {
namespace {

constexpr const char* library_file = "step.so";
constexpr const char* exported_pointer = "rootwalk_step";
constexpr std::uint32_t seconds_to_compile = 120;
constexpr std::size_t most_lines_of_complaints = 40;

// CXX is a program's path, which may hold spaces, or a command such as `ccache g++`.
std::vector<std::string> compiler_command() {
  const char* variable = std::getenv("CXX");
  const std::string_view chosen = variable ? variable : "";
  struct stat status{};
  if (variable && stat(variable, &status) == 0 && S_ISREG(status.st_mode)) return {variable};

  std::vector<std::string> words;
  for (const std::string_view word : split(chosen, " ")) {
    if (!word.empty()) words.emplace_back(word);
  }
  if (words.empty()) words = {system::cxx_compiler()};
  return words;
}

void write_headers(const Step& step, const system::TemporaryFolder& folder) {
  for (const auto& [path, text] : public_headers()) {
    system::write_file_and_its_folders(folder / fmt::format("include/{}", path), text);
  }
  system::write_file(
      folder / "include/export.h",
      fmt::format("#include \"{}.h\"\nextern \"C\" {{\n[[gnu::visibility(\"default\")]] "
                  "auto {} = &rootwalk::steps::{};\n}}\n",
                  step.source, exported_pointer, step.function));
}

system::Outcome run_compiler(const std::string& source, const std::string& own_folder,
                             const system::TemporaryFolder& folder) {
  // With this, a step that the answer doesn't define is an error, and never quietly ours.
#ifdef __APPLE__
  constexpr const char* require_definitions = "-Wl,-undefined,error";
#else
  constexpr const char* require_definitions = "-Wl,-z,defs";
#endif
  std::vector<std::string> words = compiler_command();
  // An index past the end of a span stops the step, with GNU's library and with LLVM's.
  words.insert(words.end(), {"-D_GLIBCXX_ASSERTIONS",
                             "-D_LIBCPP_HARDENING_MODE=_LIBCPP_HARDENING_MODE_EXTENSIVE"});
  words.insert(words.end(),
               {"-std=c++20", "-O0", "-pipe", "-Werror=return-type", "-fPIC", "-fvisibility=hidden",
                "-shared", require_definitions, "-I", folder / "include", "-include",
                folder / "include/export.h", "-x", "c++", source, "-o", folder / library_file});
  if (!own_folder.empty()) words.insert(words.end(), {"-I", own_folder});
  const std::optional<system::Outcome> outcome =
      system::run_process({.words = words, .time_limit = seconds_to_compile});
  if (!outcome) {
    throw Error(
        fmt::format("cannot find '{}'; install a C++20 compiler, or name one in CXX", words[0]));
  }
  return *outcome;
}

// Whether the code, comments aside, has the name as a whole word.
bool mentions(std::string_view text, std::string_view name) {
  const auto is_letter = [](unsigned char c) { return std::isalnum(c) || c == '_'; };
  for (const std::string_view line : split(text, "\n")) {
    const std::string code = fmt::format(" {} ", line.substr(0, line.find("//")));
    for (std::size_t at = code.find(name); at != code.npos; at = code.find(name, at + 1)) {
      if (!is_letter(code[at - 1]) && !is_letter(code[at + name.size()])) return true;
    }
  }
  return false;
}

}  // namespace

StepLibrary::StepLibrary(const Step& step, std::string_view file_name, std::string_view text,
                         const std::string& own_folder) {
  const std::string source = folder_ / "answer/answer.cpp";
  write_headers(step, folder_);
  system::write_file_and_its_folders(source, text);
  const system::Outcome outcome = run_compiler(source, own_folder, folder_);
  if (outcome.timed_out) {
    complaints_ = fmt::format("The compiler did not finish in {} seconds.\n", seconds_to_compile);
  } else if (outcome.status != 0) {
    // Without the temporary folder, the paths are those of a workspace.
    const std::string messages = system::replace_all(
        system::replace_all(outcome.err, source, file_name), folder_.path() + '/', "");
    complaints_ = "It does not compile.\n" + excerpt(messages, most_lines_of_complaints, "  ");
    // GNU's linker says "undefined reference", and Apple's "Undefined symbols".
    if (messages.find("ndefined") != messages.npos && mentions(messages, step.function)) {
      complaints_ += fmt::format("Define rootwalk::steps::{} just as include/{}.h declares it.\n",
                                 step.function, step.source);
    }
  }
}

void* StepLibrary::load() const {
  void* library = dlopen((folder_ / library_file).c_str(), RTLD_NOW | RTLD_LOCAL);
  void* pointer = library ? dlsym(library, exported_pointer) : nullptr;
  if (!pointer) throw Error(dlerror());
  return *static_cast<void**>(pointer);
}

std::vector<Step> steps_defined_in(std::string_view text) {
  std::vector<Step> named;
  for (const Exercise& exercise : exercises()) {
    const Step& step = exercise.step;
    if (!step.plant || std::ranges::count(named, step.function, &Step::function) != 0) continue;
    if (mentions(text, step.function)) named.push_back(step);
  }
  // A private helper may happen to have another step's name. Its header is not included then.
  const auto lacks_header = [&](const Step& step) {
    return !mentions(text, fmt::format("{}.h", step.source));
  };
  if (!std::ranges::all_of(named, lacks_header)) std::erase_if(named, lacks_header);
  return named;
}

}  // namespace rootwalk::course
