#include "tests/benchmarks/measure.h"

#include <algorithm>

#include "ir/diagnostic.h"

namespace rootwalk::benchmark {

system::Outcome succeed(const Words& words, const Words& environment) {
  const auto outcome =
      system::run_process({.words = words, .environment = environment, .time_limit = 600});
  if (!outcome) throw Error("cannot find " + words[0]);
  if (outcome->status != 0) throw Error(words[0] + " failed: " + outcome->err);
  return *outcome;
}

Cost measure(const Words& words, int runs) {
  Cost least{1e18, 1e18};
  for (int run = 0; run < runs; ++run) {
    const system::Outcome outcome = succeed(words);
    least = {std::min(least.milliseconds, outcome.cpu_seconds * 1000),
             std::min(least.megabytes, outcome.peak_kilobytes / 1024.0)};
  }
  return least;
}

std::vector<TimedProgram> timed_programs() {
  constexpr std::string_view key = "; bench-args: ";
  std::vector<TimedProgram> programs;
  for (std::filesystem::path path :
       std::filesystem::directory_iterator(ROOTWALK_SOURCE_DIR "/tests/programs")) {
    if (!path.string().ends_with(".bench.out")) continue;
    const std::string expected = system::read_file(path);
    const std::string text = system::read_file(path.replace_extension().replace_extension(".ll"));
    const long scale = std::stol(text.substr(text.find(key) + key.size()));
    programs.push_back({path.stem(), path, std::to_string(scale), expected});
  }
  std::ranges::sort(programs, {}, &TimedProgram::name);
  return programs;
}

Row race(const TimedProgram& program, const std::string& first, const std::string& second,
         int runs) {
  Row row{program.name, {1e18, 1e18}};
  for (int turn = 0; turn < 2 * runs; ++turn) {
    const system::Outcome outcome = succeed({turn % 2 == 0 ? first : second, program.scale});
    if (outcome.out != program.expected) throw Error(program.source + " printed the wrong thing");
    row.figures[turn % 2] = std::min(row.figures[turn % 2], outcome.cpu_seconds * 1000);
  }
  row.ratio = row.figures[0] / row.figures[1];
  return row;
}

}  // namespace rootwalk::benchmark
