// What the command line asks for, as plain data.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "pipeline/pipeline.h"

namespace rootwalk::driver {

// Exit statuses. A run passes on the program's, or one of runtime::StopStatus.
inline constexpr int success = 0;
inline constexpr int bad_input = 1;
inline constexpr int bad_usage = 2;

class ReportingCompiler;

struct Invocation {
  void (*command)(ReportingCompiler&, const Invocation&) = nullptr;
  std::vector<std::string> inputs;  // Only `build` takes more than one.
  std::string output = "-";

  pipeline::CompileOptions compile;
  bool is_sabotaged = false;
  bool prints_statistics = false;

  // run, and a run that viz records
  std::vector<std::string> program_arguments;
  std::uint64_t stress = 0;
  bool has_no_guard = false;
  bool logs = false;

  // build
  bool object_only = false;

  // show and viz; each may be empty
  std::string stage;
  std::string function;
  std::string block;
  std::uint32_t page = 0;  // 0 if not given.

  // viz
  bool records_run = false;
  std::uint32_t collection = 0;  // 0 if not given.

  // explain
  std::string value;

  // show and stackmap
  bool json = false;
  bool hex = false;

  // learn, which also takes `json`; the first two may be empty
  std::string workspace;
  std::string exercise;
  bool all = false;
  bool junit = false;
};

}  // namespace rootwalk::driver
