// Other people's C, from Debian's packages: optimized by clang, and then compiled by both back
// ends. Each file of real/ includes a library's source, and gives it some work to do.
#include <algorithm>
#include <filesystem>

#include "tests/benchmarks/measure.h"

namespace rootwalk::benchmark {
namespace {

std::vector<std::filesystem::path> real_programs() {
  const std::filesystem::directory_iterator folder(ROOTWALK_SOURCE_DIR "/tests/benchmarks/real");
  std::vector<std::filesystem::path> programs(begin(folder), end(folder));
  std::ranges::sort(programs);
  return programs;
}

// Without `-ffp-contract=off`, a compiler may round `a * b + c` once or twice as it likes.
std::string optimized(const std::filesystem::path& source, const Scratch& scratch) {
  std::string module = scratch / "real.ll";
  succeed({"clang-22", "-O2", "-w", "-ffp-contract=off", "-S", "-emit-llvm", source, "-o", module});
  return module;
}

struct Built {
  Cost cost;
  std::string executable;
};

Built build_with(Words compiler, const std::string& module, const std::string& executable,
                 int runs) {
  compiler.insert(compiler.end(), {module, "-o", executable + ".o"});
  const Cost cost = measure(compiler, runs);
  succeed({"cc", executable + ".o", "-lm", "-o", executable});
  return {cost, executable};
}

const Words our_compiler = {ROOTWALK_TOOL, "build", "-c"};
const Words our_fast_compiler = {ROOTWALK_TOOL, "build", "-c", "--isel=fast"};
const Words their_compiler = {"llc-22", "-O2", "-relocation-model=pic", "-filetype=obj"};

}  // namespace

Reports real_code(const Scratch& scratch) {
  Report compiling{"Compiling real C",
                   {"rootwalk, MB", "llc -O2, MB", "rootwalk, ms", "llc -O2, ms"},
                   "times as fast"};
  Report running{
      "Running real C", {"rootwalk's code, ms", "llc -O2's code, ms"}, "share of LLVM's"};
  Report quickly{"Real C with --isel=fast",
                 {"its code's time, against the DAG's", "compiling, ms", "with the DAG, ms"},
                 "times as fast"};
  for (const std::filesystem::path& source : real_programs()) {
    const std::string name = source.stem();
    const std::string module = optimized(source, scratch);
    Built ours, fast, theirs;
    const auto keep_best = [](Built& best, const Built& next) {
      if (best.executable.empty() || next.cost.milliseconds < best.cost.milliseconds) best = next;
    };
    // They take turns, since the machine's speed drifts.
    for (int turn = 0; turn < 4; ++turn) {
      keep_best(ours, build_with(our_compiler, module, scratch / "ours", 5));
      keep_best(fast, build_with(our_fast_compiler, module, scratch / "fast", 5));
      keep_best(theirs, build_with(their_compiler, module, scratch / "theirs", 1));
    }
    const double our_time = ours.cost.milliseconds;
    const double their_time = theirs.cost.milliseconds;
    compiling.rows.push_back({name,
                              {ours.cost.megabytes, theirs.cost.megabytes, our_time, their_time},
                              their_time / our_time});

    const TimedProgram program{name, source, "", succeed({theirs.executable}).out};
    running.rows.push_back(race(program, ours.executable, theirs.executable, 15));
    const double slowdown = race(program, fast.executable, ours.executable, 3).ratio;
    quickly.rows.push_back(
        {name, {slowdown, fast.cost.milliseconds, our_time}, our_time / fast.cost.milliseconds});
  }
  return {compiling, running, quickly};
}

// The smallest is enough to show that the benchmark works.
void check_real_program(const Scratch& scratch) {
  const std::string source = ROOTWALK_SOURCE_DIR "/tests/benchmarks/real/tables.c";
  const std::string module = optimized(source, scratch);
  const Built theirs = build_with(their_compiler, module, scratch / "theirs", 1);
  race({"tables", source, "", succeed({theirs.executable}).out},
       build_with(our_compiler, module, scratch / "ours", 1).executable,
       build_with(our_fast_compiler, module, scratch / "fast", 1).executable, 1);
}

}  // namespace rootwalk::benchmark
