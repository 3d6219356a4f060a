#include "driver/run/link.h"

#include <fmt/core.h>

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string_view>
#include <vector>

#include "driver/system/cxx_compiler.h"
#include "driver/system/files.h"
#include "driver/system/process.h"
#include "ir/diagnostic.h"
#include "ir/sorted.h"
#include "runtime/executable.h"

namespace rootwalk::driver {
namespace {

constexpr std::uint32_t seconds_to_link = 600;

// The archive is found from where the tool is, so that an installed prefix can be moved.
std::string find_runtime() {
  std::error_code error;
  const auto folder = std::filesystem::canonical(runtime::executable_path(), error).parent_path();
  for (const char* place : {"runtime", ROOTWALK_LIBRARIES_FROM_TOOL}) {
    const auto archive = (folder / place / "librootwalk_runtime.a").lexically_normal();
    if (exists(archive, error)) return archive;
  }
  throw Error(
      fmt::format("cannot find the runtime, librootwalk_runtime.a, in '{0}/runtime' or "
                  "'{0}/" ROOTWALK_LIBRARIES_FROM_TOOL "'",
                  folder.string()));
}

// GNU's linkers say "undefined reference to `name'", and the others "undefined symbol: name".
std::vector<std::string> undefined_symbols(std::string_view complaint) {
  std::vector<std::string> names;
  for (const std::string_view lead : {"undefined reference to `", "undefined symbol: "}) {
    for (auto at = complaint.find(lead); at != complaint.npos; at = complaint.find(lead, at + 1)) {
      const std::string_view rest = complaint.substr(at + lead.size());
      names.emplace_back(rest.substr(0, rest.find_first_of("'\n")));
    }
  }
  sort_unique(names);
  return names;
}

Error explain_failure(const Outcome& outcome) {
  if (outcome.timed_out) return Error("the linker did not finish in time");
  Diagnostics errors;
  for (const std::string& name : undefined_symbols(outcome.err)) {
    errors.push_back(
        {.text = name == "main"
                     ? "no input defines @main; to make an object file instead, add -c"
                     : fmt::format("unresolved symbol @{}: it is not in the inputs, the runtime or "
                                   "the C library",
                                   name)});
  }
  if (!errors.empty()) return Error(std::move(errors));
  return Error("the linker failed:\n" +
               outcome.err.substr(0, outcome.err.find_last_not_of('\n') + 1));
}

}  // namespace

void link_executable(std::span<const std::string> objects, const std::string& output) {
  const TemporaryFolder folder;
  // The linker's complaints are read, so they must not be translated.
  Process linker{.words = {cxx_compiler(), "-o", folder / "program"},
                 .environment = {"LC_ALL=C"},
                 .time_limit = seconds_to_link};
  // An absolute path can't be mistaken for an option.
  for (const std::string& object : objects) {
    linker.words.push_back(std::filesystem::absolute(object));
  }
  linker.words.insert(linker.words.end(), {find_runtime(), "-lm"});

  std::optional<Outcome> outcome = run_process(linker);
  // Unless told otherwise, `llc` makes code that must be loaded at the address it is linked for.
  if (outcome && outcome->status != 0 && outcome->err.find("with -fPI") != std::string::npos) {
    linker.words.emplace_back("-no-pie");
    outcome = run_process(linker);
  }
  if (!outcome) {
    throw Error(
        "cannot find 'c++', which links executables; install g++ or clang, or add -c for an "
        "object file");
  }
  if (outcome->status != 0) throw explain_failure(*outcome);
  write_file(output, read_file(folder / "program"), FileMode::Executable);
}

}  // namespace rootwalk::driver
