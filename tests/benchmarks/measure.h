// Running other programs, and timing them.
//
// Times are CPU time, user and system, of whole processes, unless a benchmark says otherwise: the
// least of a few runs, since noise only adds.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "system/files.h"
#include "system/process.h"
#include "tests/benchmarks/report.h"

namespace rootwalk::benchmark {

using Words = std::vector<std::string>;
using Reports = std::vector<Report>;
using Scratch = system::TemporaryFolder;

system::Outcome succeed(const Words& words, const Words& environment = {});

struct Cost {
  double milliseconds = 0;
  double megabytes = 0;
};
Cost measure(const Words& words, int runs);

// A program of tests/programs that has a `; bench-args:` line and a .bench.out file.
struct TimedProgram {
  std::string name;
  std::string source;
  std::string scale;
  std::string expected;
};
std::vector<TimedProgram> timed_programs();

// Runs two executables of one program in turn. The ratio is the first's time over the second's.
Row race(const TimedProgram& program, const std::string& first, const std::string& second,
         int runs);

// ---- real_code.cpp ----

Reports real_code(const Scratch& scratch);
void check_real_program(const Scratch& scratch);

// ---- collectors.cpp ----

Reports threads(const Scratch& scratch);
Reports generations(const Scratch& scratch);
Reports against(const std::string& other_tool, const Scratch& scratch);
void check_collector_programs(const Scratch& scratch);

// ---- explain.cpp ----

Reports explain(const Scratch& scratch);

// ---- verify.cpp ----

Reports verify_cost(const Scratch& scratch);
void check_verify_workloads(const Scratch& scratch);

}  // namespace rootwalk::benchmark
