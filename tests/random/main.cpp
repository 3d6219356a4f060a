// Differential testing: each random program must print the same when rootwalk compiles it, in
// every mode, for a heap where everything moves, as when llc does for one where nothing moves.
//
// Starting llc and the linker costs more than a program does, so programs are tried many to a
// module, and a module that fails is halved until one program is left. That is then shrunk.
#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <optional>

#include "course/random/generator.h"
#include "ir/diagnostic.h"
#include "ir/prose.h"
#include "system/files.h"
#include "system/process.h"

namespace rootwalk::random {
namespace {

using Words = std::vector<std::string>;

constexpr const char* usage = R"(usage: rootwalk-random check FIRST COUNT [FOLDER [OPTION...]]
       rootwalk-random print SEED

check  Compares rootwalk with llc on the programs with these seeds. Shrinks each that fails into
       FOLDER (default: the current one), with its right output beside it. Stops after five.
       The options, such as --sabotage=drop-root, replace --verify in each run of rootwalk.
print  Prints one program.
)";

constexpr std::size_t programs_in_a_module = 100;
constexpr int most_failures = 5;

const std::vector<Words> all_modes = {
    {},
    {"--isel=fast"},
    {"--spill-slots=fresh", "--passes=place-safepoints,rewrite-statepoints"},
    {"--spill-slots=llvm", "--passes=rewrite-statepoints,rewrite-statepoints"},
    {"--gc-registers=4", "-O"},
    {"--gc-registers=6", "--deopt-registers", "--landing-pad-registers"},
    {"--isel=fast", "--spill-slots=llvm", "--gc-registers=2", "--deopt-registers"},
    // Under stress all objects but the newest are old, so many stores need their barriers.
    {"--collector=generational"},
    {"--collector=generational", "--passes=place-safepoints,rewrite-statepoints", "-O",
     "--isel=fast", "--gc-registers=4"},
    // The simulator never decodes what the encoder wrote, so these and the above check each other.
    {"--simulate"},
    {"--simulate", "--isel=fast", "--gc-registers=2", "--deopt-registers"},
    {"--simulate", "--collector=generational", "-O", "--gc-registers=6", "--landing-pad-registers"},
};

system::Outcome attempt(const Words& words, const std::string& input = {}) {
  const auto outcome = system::run_process({.words = words, .input = input, .time_limit = 120});
  if (!outcome) throw Error("cannot find " + words[0]);
  return *outcome;
}

struct Failure {
  Words mode;
  std::string symptom;

  // A smaller program shows the same fault if it fails in the same way, names and numbers aside.
  std::string kind() const {
    std::string letters;
    bool is_name = false;
    for (const char c : symptom.substr(0, symptom.find('\n'))) {
      is_name = c == '%' || c == '@' || std::isdigit(c) || (is_name && c != ' ');
      if (!is_name) letters += c;
    }
    return letters;
  }
};

// What the module should print, or why that can't be said.
system::Outcome ask_oracle(const Module& module) {
  const system::TemporaryFolder folder;
  system::Outcome outcome;
  // Now and then llc aborts on a valid program, but seldom at both levels.
  for (const char* level : {"-O0", "-O1"}) {
    outcome =
        attempt({"llc-22", level, "-relocation-model=pic", "-filetype=obj", "-o", folder / "a.o"},
                module.oracle_text);
    if (outcome.status == 0) break;
  }
  if (outcome.status != 0) return outcome;
  outcome = attempt({"c++", folder / "a.o", ROOTWALK_ORACLE, "-o", folder / "a"});
  return outcome.status == 0 ? attempt({folder / "a"}) : outcome;
}

system::Outcome ask_rootwalk(const Module& module, Words mode) {
  mode.insert(mode.begin(), {ROOTWALK_TOOL, "run", "-", "--gc-stress", "--gc-strict"});
  return attempt(mode, module.text);
}

// A warning counts too: it can only be a false alarm. The note that follows every run with a
// planted bug doesn't, since the question is whether the bug does harm.
std::optional<std::string> complaint_in(const system::Outcome& outcome) {
  if (outcome.timed_out) return "no answer in time";
  const bool is_quiet =
      outcome.err.empty() || outcome.err.starts_with("rootwalk: note: the root checker");
  if (outcome.status == 0 && is_quiet) return std::nullopt;
  return fmt::format("exit status {}: {}", outcome.status, outcome.err.substr(0, 1500));
}

// The oracle is slow, so it is asked only when there is an output to judge.
std::optional<Failure> find_failure(const Module& module, std::span<const Words> among) {
  std::optional<system::Outcome> right;
  for (const Words& mode : among) {
    const system::Outcome ours = ask_rootwalk(module, mode);
    if (const auto complaint = complaint_in(ours)) return Failure{mode, *complaint};
    if (!right) right = ask_oracle(module);
    if (const auto complaint = complaint_in(*right)) {
      return Failure{mode, "the oracle: " + *complaint};
    }
    if (ours.out != right->out) return Failure{mode, "wrong output"};
  }
  return std::nullopt;
}

void report(std::span<const Recipe> programs, const std::string& folder, const Failure& failure) {
  const Module module = generate(programs);
  const std::string stem = fmt::format("{}/random-{}", folder, programs[0].seed);
  system::make_folder(folder);
  system::write_file(stem + ".ll", module.text);
  system::write_file(stem + ".oracle.ll", module.oracle_text);
  system::write_file(stem + ".out", ask_oracle(module).out);
  std::string command = "rootwalk run --gc-stress --gc-strict";
  append(command, joined(failure.mode, " "), " ");
  fmt::print(stderr, "FAILED, in {} lines: {} {}.ll\n{}\n",
             std::count(module.text.begin(), module.text.end(), '\n'), command, stem,
             find_failure(module, {&failure.mode, 1}).value_or(failure).symptom);
}

// Finds a program that fails, and reports it. Returns how many of the programs are dealt with.
std::size_t hunt(std::span<const Recipe> programs, const std::string& folder, Failure failure) {
  const Recipe* const first = programs.data();
  while (programs.size() > 1) {
    const std::size_t size = programs.size();
    for (const auto half : {programs.first(size / 2), programs.subspan(size / 2)}) {
      if (const auto again = find_failure(generate(half), {&failure.mode, 1})) {
        programs = half;
        failure = *again;
        break;
      }
    }
    if (programs.size() == size) break;  // They only fail together.
  }
  if (programs.size() == 1) {
    const Recipe smallest = shrink(programs[0], [&](const Module& module) {
      const auto again = find_failure(module, {&failure.mode, 1});
      return again && again->kind() == failure.kind();
    });
    report({&smallest, 1}, folder, failure);
  } else {
    report(programs, folder, failure);
  }
  return programs.data() + programs.size() - first;
}

int check(std::uint64_t first, std::uint64_t count, const std::string& folder,
          const Words& options) {
  std::vector<Words> modes = all_modes;
  for (Words& mode : modes) mode.insert(mode.end(), options.begin(), options.end());
  int failures = 0;
  std::uint64_t done = 0;
  while (done < count && failures < most_failures) {
    std::vector<Recipe> programs(std::min<std::uint64_t>(programs_in_a_module, count - done));
    for (std::size_t index = 0; index < programs.size(); ++index) {
      programs[index].seed = first + done + index;
    }
    const std::optional<Failure> failure = find_failure(generate(programs), modes);
    done += failure ? hunt(programs, folder, *failure) : programs.size();
    failures += failure.has_value();
  }
  fmt::print("seeds {} to {}, each in {} modes: {} failed\n", first, first + done - 1, modes.size(),
             failures);
  return failures > 0;
}

}  // namespace
}  // namespace rootwalk::random

int main(int count, char** arguments) try {
  using namespace rootwalk::random;
  const Words words(arguments + 1, arguments + count);
  if (words.size() == 2 && words[0] == "print") {
    const Recipe recipe{std::stoull(words[1])};
    rootwalk::system::write_file("-", generate({&recipe, 1}).text);
    return 0;
  }
  if (words.size() >= 3 && words[0] == "check") {
    return check(std::stoull(words[1]), std::stoull(words[2]), words.size() > 3 ? words[3] : ".",
                 words.size() > 4 ? Words(words.begin() + 4, words.end()) : Words{"--verify"});
  }
  fmt::print(stderr, "{}", usage);
  return 2;
} catch (const std::exception& error) {
  fmt::print(stderr, "rootwalk-random: error: {}\n", error.what());
  return 1;
}
