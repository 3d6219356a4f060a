#include "driver/clang.h"

#include <fmt/core.h>

#include <cstdlib>
#include <filesystem>
#include <optional>

#include "ir/prose.h"
#include "runtime/platform.h"
#include "system/process.h"

namespace rootwalk::driver {
namespace {

// The text of runtime/rootwalk.h travels inside the tool, so it is always the one that suits this
// runtime, wherever the tool is.
constexpr std::string_view runtime_header =
#include <rootwalk_h.inc>
    ;

// The versions whose IR we read.
constexpr int oldest_clang = 14, newest_clang = 22;

std::string find_clang() {
  if (const char* chosen = std::getenv("ROOTWALK_CLANG"); chosen && *chosen) return chosen;
  if (system::is_in_path("clang")) return "clang";
  for (int version = newest_clang; version >= oldest_clang; --version) {
    if (std::string name = fmt::format("clang-{}", version); system::is_in_path(name)) return name;
  }
  throw Error(fmt::format(
      "cannot find 'clang', which turns C into IR; install a version from {} to {} (on Debian or "
      "Ubuntu, 'sudo apt-get install clang'), or set ROOTWALK_CLANG to its path",
      oldest_clang, newest_clang));
}

std::optional<system::Outcome> run_for_our_target(const system::Process& clang) {
#ifndef ROOTWALK_CAN_RUN
  // This machine may lack the C library's headers for x86-64 Linux. IR that is made for the machine
  // itself is then the next best, and the parser says where the difference matters.
  system::Process cross = clang;
  cross.words.insert(cross.words.begin() + 1, "--target=x86_64-linux-gnu");
  if (auto outcome = system::run_process(cross); outcome && outcome->status == 0) return outcome;
#endif
  return system::run_process(clang);
}

}  // namespace

bool is_c_file(std::string_view path) { return path.ends_with(".c"); }

void refuse_cxx_file(std::string_view path) {
  for (const std::string_view ending : {".cpp", ".cc", ".cxx"}) {
    if (!path.ends_with(ending)) continue;
    fail_at({},
            "'{}': unsupported: C++, in which RW_GC marks nothing. Write what uses the heap in C, "
            "and give 'build' the rest as objects",
            path);
  }
}

Translation translate_c(const std::string& path, std::span<const std::string> flags,
                        std::uint32_t seconds) {
  // A pipe has been emptied by the time that clang, or a message, wants its text.
  if (std::error_code error; !std::filesystem::is_regular_file(path, error)) {
    fail_at({}, "'{}' is not a regular file, as an input in C must be", path);
  }
  const std::string program = find_clang();
  const system::TemporaryFolder headers;
  // `#line` keeps the folder's random name out of messages and the IR.
  system::write_file(headers / "rootwalk.h",
                     fmt::format("#line 1 \"rootwalk.h\"\n{}", runtime_header));

  // The optimizer doesn't know that objects move. Version 5 of the debug information has each
  // file's checksum, which tells whether the lines that we quote are still the ones compiled.
  system::Process clang{
      .words = {program, "-S", "-emit-llvm", "-O0", "-gdwarf-5", "-fno-discard-value-names"},
      .time_limit = seconds};
  clang.words.insert(clang.words.end(), flags.begin(), flags.end());
  clang.words.insert(clang.words.end(), {"-I" + headers.path(), "-o", "-"});
  // clang takes `-a.c` for an option, and `@a.c` for a file of options. It does the second even
  // after a folder's name, so such a file is included in an empty one.
  const std::string word = path.starts_with('-') || path.starts_with('@') ? "./" + path : path;
  if (path[path.rfind('/') + 1] == '@')
    clang.words.insert(clang.words.end(), {"-xc", "-", "-include"});
  clang.words.push_back(word);

  std::optional<system::Outcome> outcome = run_for_our_target(clang);
  if (!outcome) fail_at({}, "cannot find '{}', which ROOTWALK_CLANG names", program);
  Translation result{.messages = std::move(outcome->err), .ir = std::move(outcome->out)};
  if (outcome->timed_out) {
    result.failure = fmt::format("'{}' took more than {} s over '{}'", program, seconds, path);
  } else if (outcome->status != 0 || result.ir.empty()) {
    result.failure = fmt::format("'{}' made no IR of '{}'", program, path);
  }
  return result;
}

}  // namespace rootwalk::driver
