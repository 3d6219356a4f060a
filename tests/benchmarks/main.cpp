// The benchmarks: rootwalk and LLVM 22, measured side by side in one run.
#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <sstream>

#include "course/exercises.h"
#include "ir/diagnostic.h"
#include "runtime/process.h"
#include "tests/benchmarks/measure.h"
#include "tests/benchmarks/workloads.h"

namespace rootwalk::benchmark {
namespace {

constexpr const char* usage = R"(usage: scripts/benchmark [BENCHMARK...] [--chart=FILE.svg]
       scripts/benchmark against OTHER-ROOTWALK
       scripts/benchmark workload SHAPE SIZE FILE.ll

Benchmarks (default: all): real-code, compile-speed (with peak memory), growth, start-up,
code-speed, verify, threads, generations, verdict (on an exercise), explain, explorer, playground.
Shapes: module, calls, live, diamonds, loops, nest, vectors, blocks.
)";

Cost compile_with_rootwalk(const std::string& source, const std::string& object, Words options,
                           int runs) {
  options.insert(options.begin(), {ROOTWALK_TOOL, "build", "-c", source, "-o", object});
  return measure(options, runs);
}

// The time of both programs, and the memory of llc.
Cost compile_with_llvm(const std::string& source, const std::string& object, Words options,
                       int runs) {
  const std::string bitcode = object + ".bc";
  const Cost rewriting =
      measure({"opt-22", "-passes=rewrite-statepoints-for-gc", source, "-o", bitcode}, runs);
  options.insert(options.begin(), {"llc-22", "-mtriple=x86_64-pc-linux-gnu", "-filetype=obj",
                                   "-relocation-model=pic", bitcode, "-o", object});
  const Cost lowering = measure(options, runs);
  return {rewriting.milliseconds + lowering.milliseconds, lowering.megabytes};
}

// A child's peak memory starts at its parent's, so another process makes the large texts.
std::string workload(const Shape& shape, int size, const Scratch& scratch) {
  std::string path = scratch / "workload.ll";
  succeed({runtime::executable_path(), "workload", std::string(shape.name), std::to_string(size),
           path});
  return path;
}

Reports compile_speed(const Scratch& scratch) {
  const Words times = {"rootwalk, ms", "opt + llc, ms"};
  Report dag{"Compile speed: --isel=dag against llc -O2", times, "times as fast"};
  Report fast{"Compile speed: --isel=fast against llc -O0", times, "times as fast"};
  Report memory{"Peak memory against llc -O2", {"rootwalk, MB", "llc, MB"}, "share of LLVM's"};
  for (const Shape& shape : shapes()) {
    const std::string name = fmt::format("{} {}", shape.name, shape.size);
    const std::string source = workload(shape, shape.size, scratch);
    const auto compare = [&](Report& report, const char* selector, const char* level) {
      const Cost ours = compile_with_rootwalk(source, scratch / "a.o", {selector}, 7);
      const Cost theirs = compile_with_llvm(source, scratch / "a.o", {level}, 2);
      report.rows.push_back({name,
                             {ours.milliseconds, theirs.milliseconds},
                             theirs.milliseconds / ours.milliseconds});
      return Row{name, {ours.megabytes, theirs.megabytes}, ours.megabytes / theirs.megabytes};
    };
    memory.rows.push_back(compare(dag, "--isel=dag", "-O2"));
    compare(fast, "--isel=fast", "-O0");
  }
  return {dag, fast, memory};
}

Reports growth(const Scratch& scratch) {
  Report time{"Time for ten times the input", {"ms", "ms for ten times"}, "growth"};
  Report memory{"Memory for ten times the input", {"MB", "MB for ten times"}, "growth"};
  for (const Shape& shape : shapes()) {
    const std::string name = fmt::format("{} {}", shape.name, shape.size);
    const auto cost = [&](int size) {
      return compile_with_rootwalk(workload(shape, size, scratch), scratch / "a.o", {}, 3);
    };
    const Cost small = cost(shape.size);
    const Cost large = cost(10 * shape.size);
    time.rows.push_back(
        {name, {small.milliseconds, large.milliseconds}, large.milliseconds / small.milliseconds});
    memory.rows.push_back(
        {name, {small.megabytes, large.megabytes}, large.megabytes / small.megabytes});
  }
  return {time, memory};
}

Reports start_up(const Scratch& scratch) {
  const std::string source = ROOTWALK_SOURCE_DIR "/tutorials/examples/list.ll";
  const double ours = measure({ROOTWALK_TOOL, "run", source}, 50).milliseconds;
  const double theirs = compile_with_llvm(source, scratch / "a.o", {"-O2"}, 10).milliseconds;
  return {{"Start-up",
           {"rootwalk run, ms", "opt + llc alone, ms"},
           "times as fast",
           {{"list.ll", {ours, theirs}, theirs / ours}}}};
}

Row race_llvm(const TimedProgram& program, const Words& our_options, const Words& their_options,
              const Scratch& scratch) {
  const std::string executables[] = {scratch / "ours", scratch / "theirs"};
  compile_with_rootwalk(program.source, executables[0] + ".o", our_options, 1);
  compile_with_llvm(program.source, executables[1] + ".o", their_options, 1);
  for (const std::string& path : executables) {
    succeed({ROOTWALK_TOOL, "build", path + ".o", "-o", path});
  }
  return race(program, executables[0], executables[1], 5);
}

Reports code_speed(const Scratch& scratch) {
  const Words times = {"rootwalk's code, ms", "llc -O2's code, ms"};
  Report slots{"Run time, with roots in slots", times, "share of LLVM's"};
  Report registers{"Run time, with up to four roots in registers", times, "share of LLVM's"};
  for (const TimedProgram& program : timed_programs()) {
    slots.rows.push_back(race_llvm(program, {}, {"-O2"}, scratch));
    registers.rows.push_back(
        race_llvm(program, {"--gc-registers=4"},
                  {"-O2", "-max-registers-for-gc-values=4", "-fixup-allow-gcptr-in-csr"}, scratch));
  }
  return {slots, registers};
}

// A learner waits by the clock, so this one measures the clock. The starting file fails, which
// costs a picture; the solution goes through every program.
Reports verdict(const Scratch& scratch) {
  Report report{"From a saved answer to its verdict",
                {"starting file, ms", "solution, ms"},
                "share of ten seconds"};
  const std::string workspace = scratch / "workspace";
  succeed({ROOTWALK_TOOL, "learn", "init", workspace});
  for (const course::Exercise& exercise : course::exercises()) {
    Row row{std::string(exercise.name)};
    for (const std::string& answer : {starting_text(exercise), solution_text(exercise)}) {
      const auto saved = std::chrono::steady_clock::now();
      system::write_file(workspace + '/' + exercise.file_name(), answer);
      const auto outcome = system::run_process(
          {{ROOTWALK_TOOL, "learn", "check", row.name, "--workspace", workspace}});
      const std::chrono::duration<double, std::milli> wait =
          std::chrono::steady_clock::now() - saved;
      if (!outcome || !outcome->out.starts_with(row.name)) throw Error("no verdict on " + row.name);
      row.figures.push_back(wait.count());
      row.ratio = std::max(row.ratio, wait.count() / 10'000);
    }
    report.rows.push_back(row);
  }
  return {report};
}

// Graphviz runs on every core, so this one is timed by the clock on the wall.
Reports explorer(const Scratch& scratch) {
  struct Target {
    std::filesystem::path program;
    double seconds = 0;
  };
  Report report{"Making the explorer, with a run", {"seconds", "MB"}, "share of the time allowed"};
  const std::filesystem::path root = ROOTWALK_SOURCE_DIR;
  for (const auto& [program, allowed] :
       {Target{"tutorials/examples/list.ll", 2}, Target{"tests/programs/avlmap.ll", 15}}) {
    std::chrono::duration<double> least = std::chrono::hours(1);
    for (int run = 0; run < 3; ++run) {
      const auto start = std::chrono::steady_clock::now();
      succeed({ROOTWALK_TOOL, "viz", root / program, "--run", "-o", scratch / "a.html"});
      least = std::min<decltype(least)>(least, std::chrono::steady_clock::now() - start);
    }
    const double megabytes = std::filesystem::file_size(scratch / "a.html") / 1e6;
    report.rows.push_back(
        {program.filename(), {least.count(), megabytes}, least.count() / allowed});
  }
  return {report};
}

// The site is built first, which takes minutes the first time. A script measures it in Chromium.
Reports playground(const Scratch& scratch) {
  const std::filesystem::path root = ROOTWALK_SOURCE_DIR;
  const auto building = system::run_process(
      {.words = {root / "scripts/book", "--site", scratch / "site"}, .time_limit = 3600});
  if (!building || building->status != 0) {
    throw Error("cannot build the site\n" + (building ? building->err : ""));
  }
  std::istringstream figures(
      succeed({"node", root / "tests/explorer/measure_playground.js", scratch / "site"}).out);
  Report report{"The playground", {"measured", "allowed"}, "share of that", {}, false};
  for (const auto& [name, allowed] : {std::pair{"all its files under gzip, MB", 3.0},
                                      {"from loading to the first picture, ms", 2000.0},
                                      {"from an edit of list.ll to its picture, ms", 300.0}}) {
    double measured = 0;
    if (!(figures >> measured)) throw Error("the playground's script left out a figure");
    report.rows.push_back({name, {measured, allowed}, measured / allowed});
  }
  return {report};
}

Reports check_workloads(const Scratch& scratch) {
  for (const Shape& shape : shapes()) {
    const std::string source = workload(shape, 20, scratch);
    compile_with_rootwalk(source, scratch / "a.o", {"--verify"}, 1);
    compile_with_llvm(source, scratch / "a.o", {"-O0"}, 1);
  }
  check_real_program(scratch);
  check_collector_programs(scratch);
  check_verify_workloads(scratch);
  return {};
}

struct Benchmark {
  std::string_view name;
  Reports (*run)(const Scratch&);
};

constexpr Benchmark benchmarks[] = {
    {"real-code", real_code},  {"compile-speed", compile_speed}, {"growth", growth},
    {"start-up", start_up},    {"code-speed", code_speed},       {"verify", verify_cost},
    {"threads", threads},      {"generations", generations},     {"verdict", verdict},
    {"explain", explain},      {"explorer", explorer},           {"playground", playground},
    {"check", check_workloads}};

template <class Item>
const Item& find_named(std::span<const Item> items, const std::string& name) {
  for (const Item& item : items) {
    if (item.name == name) return item;
  }
  throw Error(fmt::format("'{}' is unknown\n{}", name, usage));
}

void run_benchmarks(const Words& words) {
  std::string chart;
  std::vector<Benchmark> chosen;
  for (const std::string& word : words) {
    if (word.starts_with("--chart=")) {
      chart = word.substr(word.find('=') + 1);
    } else {
      chosen.push_back(find_named<Benchmark>(benchmarks, word));
    }
  }
  if (chosen.empty()) chosen.assign(std::begin(benchmarks), std::end(benchmarks));

  const Scratch scratch;
  Reports all;
  for (const Benchmark& benchmark : chosen) {
    for (const Report& report : benchmark.run(scratch)) {
      system::write_file("-", as_markdown(report));
      all.push_back(report);
    }
  }
  if (!chart.empty()) system::write_file(chart, as_chart(all));
}

}  // namespace
}  // namespace rootwalk::benchmark

int main(int count, char** arguments) try {
  using namespace rootwalk::benchmark;
  const Words words(arguments + 1, arguments + count);
  if (words == Words{"--help"}) {
    fmt::print("{}", usage);
  } else if (words.size() == 2 && words[0] == "against") {
    fmt::print("{}", as_markdown(against(words[1], Scratch())[0]));
  } else if (words.size() == 4 && words[0] == "workload") {
    const int size = std::max(1, std::stoi(words[2]));
    rootwalk::system::write_file(words[3], make_workload(find_named(shapes(), words[1]), size));
  } else {
    run_benchmarks(words);
  }
  return 0;
} catch (const std::exception& error) {
  fmt::print(stderr, "benchmark: error: {}\n", error.what());
  return 1;
}
