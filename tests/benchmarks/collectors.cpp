// The benchmarks of the runtime: what threads and generations gain, and what they cost.
#include <chrono>

#include "ir/diagnostic.h"
#include "tests/benchmarks/measure.h"

namespace rootwalk::benchmark {
namespace {

constexpr int runs = 9;

std::string source_of(const std::string& name) {
  return ROOTWALK_SOURCE_DIR "/tests/benchmarks/programs/" + name + ".c";
}

std::string build(const std::string& source, const std::string& executable, Words options = {},
                  const std::string& tool = ROOTWALK_TOOL) {
  options.insert(options.begin(), {tool, "build", source, "-o", executable});
  succeed(options);
  return executable;
}

// A line that ROOTWALK_GC_STATS prints, in microseconds.
struct Times {
  double total = 0;
  double median = 0;
  double longest = 0;
};

Times times_after(const std::string& text, const std::string& heading) {
  const std::size_t line = text.find(heading);
  if (line == std::string::npos) return {};
  const auto figure = [&](const std::string& name) {
    return std::stod(text.substr(text.find(name, line) + name.size()));
  };
  return {figure("total "), figure("median "), figure("longest ")};
}

struct Run {
  double milliseconds = 1e18;  // By the clock, since threads run side by side.
  double megabytes = 0;
  Times pauses;
  Times to_safepoint;
  std::string out;
};

// The fastest run of each command. They take turns, and must all print the same.
std::vector<Run> fastest_runs(const std::vector<Words>& commands, int rounds) {
  std::vector<Run> fastest(commands.size());
  for (std::size_t turn = 0; turn < rounds * commands.size(); ++turn) {
    const Words& command = commands[turn % commands.size()];
    const auto start = std::chrono::steady_clock::now();
    const system::Outcome outcome = succeed(command, {"ROOTWALK_GC_STATS=1"});
    const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
    if (turn > 0 && outcome.out != fastest[0].out) throw Error(command[0] + " disagrees");
    Run& run = fastest[turn % commands.size()];
    if (time.count() >= run.milliseconds) continue;
    run = {time.count(), outcome.peak_kilobytes / 1024.0, times_after(outcome.err, "pause"),
           times_after(outcome.err, "time to safepoint"), outcome.out};
  }
  return fastest;
}

// Adds a row for each program, built with `options` and without.
Report cost_of(const Words& options, Report report, const std::vector<TimedProgram>& programs,
               const Scratch& scratch) {
  for (const TimedProgram& program : programs) {
    report.rows.push_back(race(program, build(program.source, scratch / "with", options),
                               build(program.source, scratch / "without"), runs));
  }
  return report;
}

Report scaling(const std::string& scale, int rounds, const Scratch& scratch) {
  Report report{"Allocating in two threads", {"one thread, ms", "two, ms"}, "times as fast"};
  for (const std::string collector : {"copying", "generational"}) {
    const std::string program =
        build(source_of("allocators"), scratch / "a", {"--collector=" + collector});
    const auto both = fastest_runs({{program, "1", scale}, {program, "2", scale}}, rounds);
    report.rows.push_back({collector,
                           {both[0].milliseconds, both[1].milliseconds},
                           both[0].milliseconds / both[1].milliseconds});
  }
  return report;
}

Report time_to_safepoint(const std::string& collections, const Scratch& scratch) {
  Report report{"Time to safepoint, with spinning threads",
                {"median, µs", "longest, µs", "median pause, µs"},
                "share of the pause"};
  const std::string program = build(source_of("spinners"), scratch / "a");
  for (const std::string count : {"1", "2", "8"}) {
    const Run run = fastest_runs({{program, count, collections}}, 1)[0];
    report.rows.push_back({count + " spinning",
                           {run.to_safepoint.median, run.to_safepoint.longest, run.pauses.median},
                           run.to_safepoint.median / run.pauses.median});
  }
  report.has_mean = false;
  return report;
}

Report long_lived_heap(const std::string& scale, int rounds, const Scratch& scratch) {
  const std::string source = source_of("long_lived");
  // Boehm's collector runs the very code that the copying one does.
  succeed({"cc", "-O2", build(source, scratch / "a.o", {"-c"}), source_of("boehm"), "-lgc", "-o",
           scratch / "boehm"});
  const std::vector<Run> all =
      fastest_runs({{build(source, scratch / "copying"), scale},
                    {build(source, scratch / "generational", {"--collector=generational"}), scale},
                    {scratch / "boehm", scale}},
                   rounds);
  Report report{"A large heap that lives long",
                {"whole run, ms", "collecting, ms", "median pause, ms", "longest, ms", "peak MB"},
                "collecting, against copying"};
  for (const char* name : {"copying", "generational", "Boehm"}) {
    const Run& run = all[report.rows.size()];
    report.rows.push_back({name,
                           {run.milliseconds, run.pauses.total / 1000, run.pauses.median / 1000,
                            run.pauses.longest / 1000, run.megabytes},
                           run.pauses.total / all[0].pauses.total});
  }
  report.has_mean = false;
  return report;
}

TimedProgram shuffle(const std::string& scale, const Scratch& scratch) {
  const std::string source = source_of("shuffle");
  return {"shuffle", source, scale, succeed({build(source, scratch / "a"), scale}).out};
}

}  // namespace

Reports threads(const Scratch& scratch) {
  const Report polls{
      "One thread, with polls and transitions", {"--threads, ms", "without, ms"}, "times as long"};
  return {scaling("1500", runs, scratch), time_to_safepoint("1000", scratch),
          cost_of({"--threads"}, polls, timed_programs(), scratch)};
}

Reports generations(const Scratch& scratch) {
  const Words with_no_old_space = {"--passes=insert-barriers,rewrite-statepoints",
                                   "--collector=copying"};
  const Report idle{"Barriers that never fire", {"with, ms", "without, ms"}, "times as long"};
  std::vector<TimedProgram> programs = timed_programs();
  programs.push_back(shuffle("100", scratch));
  const Report whole{"Generations, on programs with small heaps",
                     {"generational, ms", "copying, ms"},
                     "times as long"};
  return {long_lived_heap("128", 3, scratch), cost_of(with_no_old_space, idle, programs, scratch),
          cost_of({"--collector=generational"}, whole, programs, scratch)};
}

Reports against(const std::string& other_tool, const Scratch& scratch) {
  Report report{"Run time against another build", {"this, ms", "the other, ms"}, "times as long"};
  for (const TimedProgram& program : timed_programs()) {
    report.rows.push_back(race(program, build(program.source, scratch / "this"),
                               build(program.source, scratch / "other", {}, other_tool), runs));
  }
  return {report};
}

void check_collector_programs(const Scratch& scratch) {
  scaling("2", 1, scratch);
  time_to_safepoint("2", scratch);
  long_lived_heap("1", 1, scratch);
  shuffle("1", scratch);
}

}  // namespace rootwalk::benchmark
