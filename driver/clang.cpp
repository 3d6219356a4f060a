#include "driver/clang.h"

#include <fmt/core.h>

#include <cstdlib>
#include <filesystem>
#include <optional>
#include <utility>
#include <vector>

#include "ir/prose.h"
#include "runtime/platform.h"
#include "system/process.h"

namespace rootwalk::driver {
namespace {

// The text of the runtime's headers travels inside the tool, so it is always what suits this
// runtime, wherever the tool is.
constexpr std::string_view runtime_header =
#include <rootwalk_h.inc>
    ;
constexpr std::string_view roots_header =
#include <rootwalk_roots_h.inc>
    ;

// The versions whose IR we read.
constexpr int oldest_clang = 14, newest_clang = 22;

// One of LLVM's programs, which the user has installed.
struct LlvmTool {
  const char* name;
  const char* variable;  // Of the environment; it may name the program.
  const char* purpose;
  const char* package;
};

constexpr LlvmTool clang_tool{"clang", "ROOTWALK_CLANG", "C into IR", "clang"};
constexpr LlvmTool disassembler{"llvm-dis", "ROOTWALK_LLVM_DIS", "bitcode into text", "llvm"};

// The one that the variable names. Or else those in PATH: the plain name, then the newest version.
std::vector<std::string> find_versions(const LlvmTool& tool) {
  if (const char* chosen = std::getenv(tool.variable); chosen && *chosen) return {chosen};
  std::vector<std::string> names = {tool.name};
  for (int version = newest_clang; version >= oldest_clang; --version) {
    names.push_back(fmt::format("{}-{}", tool.name, version));
  }
  std::erase_if(names, [](const std::string& name) { return !system::is_in_path(name); });
  if (!names.empty()) return names;
  throw Error(fmt::format(
      "cannot find '{}', which turns {}; install a version from {} to {} (on Debian or Ubuntu, "
      "'sudo apt-get install {}'), or set {} to its path",
      tool.name, tool.purpose, oldest_clang, newest_clang, tool.package, tool.variable));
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
  const std::string program = find_versions(clang_tool).front();
  const system::TemporaryFolder headers;
  // `#line` keeps the folder's random name out of messages and the IR.
  for (const auto& [name, text] :
       {std::pair{"rootwalk.h", runtime_header}, std::pair{"rootwalk_roots.h", roots_header}}) {
    system::write_file(headers / name, fmt::format("#line 1 \"{}\"\n{}", name, text));
  }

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
    if (result.messages.find("unknown target CPU 'sm_90'") != std::string::npos) {
      result.failure +=
          fmt::format("; it is too old for nvptx64, so set {} to a newer one, such as clang-{}",
                      clang_tool.variable, newest_clang);
    }
  }
  return result;
}

bool is_bitcode(std::string_view bytes) {
  return bytes.starts_with("BC\xC0\xDE") || bytes.starts_with("\xDE\xC0\x17\x0B");
}

// No version reads what a later one wrote, so if one fails, the next is tried.
std::string disassemble(const std::string& name, std::string bitcode) {
  system::Process process{.input = std::move(bitcode), .time_limit = 600};
  std::string failures;
  for (const std::string& program : find_versions(disassembler)) {
    process.words = {program, "-", "-o", "-"};
    std::optional<system::Outcome> outcome = system::run_process(process);
    if (!outcome) fail_at({}, "cannot find '{}', which {} names", program, disassembler.variable);
    if (outcome->status == 0 && !outcome->out.empty()) return std::move(outcome->out);
    failures += '\n' + (outcome->err.empty() ? program + " gave no text"
                                             : outcome->err.substr(0, outcome->err.find('\n')));
  }
  fail_at({}, "cannot read the bitcode in '{}'; it is damaged, or newer than llvm-dis:{}", name,
          failures);
}

}  // namespace rootwalk::driver
