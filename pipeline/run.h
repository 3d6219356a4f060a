// After the last stage: running the compiled program in this process.
//
// It runs natively, which takes x86-64 Linux, or in the simulator, as `Options::simulate` says.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "pipeline/pipeline.h"
#include "pipeline/runnable.h"
#include "pipeline/source_terms.h"
#include "runtime/events.h"
#include "runtime/process.h"

namespace rootwalk::simulator {
class Processor;
}

namespace rootwalk::pipeline {

// Throws, with the reason, if this machine can't link what rootwalk makes. A command that will link
// calls this first, so that it fails before it has done any work.
void require_linker();

// Hears of each event, and is given the means to find its addresses in the source.
using Observer = std::function<void(const runtime::Event&, const SourceTerms&)>;

// Is given the simulator's processor, once all is loaded and before anything runs.
using Watch = std::function<void(simulator::Processor&, const SourceTerms&)>;

// Loads the image, calls its `main`, and exits with the result as a C program does. The work must
// have kept its code, so that the log and the reports can speak of source lines and values.
// Throws, before anything has run, if a symbol is unresolved, if there is no `main`, or if the
// program would not behave here as it does in an executable.
[[noreturn]] void run_program(const Work& work, std::span<const std::string> arguments,
                              runtime::Options options, const Observer& observe = {},
                              const Watch& watch = {});

// Likewise in the simulator, which links several modules by itself. `shown` is the one, if any, in
// which the observer is to find addresses. An error in one of them is a simulator::InputError.
[[noreturn]] void simulate_program(std::span<const Work* const> works,
                                   std::span<const std::string> arguments, runtime::Options options,
                                   const Observer& observe = {}, const Work* shown = nullptr,
                                   const Watch& watch = {});

// A program that the system's linker has made of several inputs.
struct Executable {
  std::string bytes;
  std::vector<const Work*> inputs;  // Those that we compiled.
  Steps steps;                      // For its runtime. `add_input` takes them from the work.

  // Before the link. Marks the functions in the work's image, so that they can be found afterwards.
  void add_input(const Work& work, emit::Image& image);
  // Assembly that must be the last input of that link.
  static std::string last_input();
  // Why run_program can't take it, as in "it has its own @malloc", or "".
  std::string obstacle() const;
};

// Likewise. `shown` is the input, if any, in which the observer is to find addresses.
[[noreturn]] void run_program(const Executable& executable, std::span<const std::string> arguments,
                              runtime::Options options, const Observer& observe = {},
                              const Work* shown = nullptr);

// Replaces this process with the executable, which takes the options from its environment. Any
// program can run so, but without hooks.
[[noreturn]] void run_alone(const Executable& executable, std::span<const std::string> arguments,
                            const runtime::Options& options);

}  // namespace rootwalk::pipeline
