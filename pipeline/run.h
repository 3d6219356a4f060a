// After the last stage: running the compiled program in this process.
//
// The loader and the collector exist only on x86-64 Linux, and the tool reaches them only through
// run_program. On any other machine that throws.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "emit/loader.h"
#include "pipeline/pipeline.h"
#include "runtime/events.h"
#include "runtime/process.h"

namespace rootwalk::pipeline {

// Throws, with the reason, if this machine can't run or link what rootwalk makes. A command that
// will do either calls this first, so that it fails before it has done any work.
void require_runnable_host();

// Throws if the module would mean something else with this system's C library or with our runtime.
// `build -c` doesn't ask this, since its object file may be meant for another system.
void require_runnable(const ir::Module& module);

// What the compiler knows of an address in the running code.
struct CodeOrigin {
  ir::FunctionId function;  // Absent outside the module's code.
  ir::ValueId instruction;  // Also absent where no IR instruction is at work, as in a prologue.
  const emit::RecordAccount* record = nullptr;                // At a safepoint's return address.
  const machine::Instruction* machine_instruction = nullptr;  // Only where there is no record.
};

// Leads from the running program back to the source. The runtime knows only addresses and the
// numbers of locations in a record. But every machine instruction and every location knows the IR
// value that it came from, and so the log can say `list.ll:14` and `%cursor`; or with debug
// information, `list.c:9` and `cursor`.
class SourceTerms {
 public:
  struct Start {
    runtime::Address address = 0;
    const Compilation* compilation = nullptr;  // It must have kept its code, and outlive this.
    ir::FunctionId function;
  };

  // A program may have several modules, and the ids of a CodeOrigin mean something in just one. So
  // `find` knows only the functions of `shown`. The others below know them all.
  SourceTerms(std::vector<Start> starts, const Compilation* shown);

  CodeOrigin find(const runtime::CodePoint& point) const;

  // These give "" where they know nothing.
  std::string describe_code(const runtime::CodePoint& point) const;
  // Where there is no record, a location is a root of the function's entry in the shadow stack.
  std::string describe_location(const runtime::CodePoint& point, std::uint32_t location) const;
  // The pointer that an instruction reads or writes through, or the only one that a call passes.
  std::string describe_address(const runtime::CodePoint& point) const;
  static std::string describe_global(runtime::Address word);  // `the global @table+8`

 private:
  struct Names;  // Those of one function's values.

  struct Found {
    const Start* start = nullptr;
    CodeOrigin origin;
  };
  Found find_anywhere(const runtime::CodePoint& point) const;

  std::vector<Start> starts_;  // In address order.
  const Compilation* shown_;
  mutable std::map<const Start*, std::shared_ptr<Names>> names_;
};

// Hears of each event, and is given the means to find its addresses in the source.
using Observer = std::function<void(const runtime::Event&, const SourceTerms&)>;

// Loads the image, calls its `main`, and exits with the result as a C program does. The work must
// have kept its code, so that the log and the reports can speak of source lines and values.
// Throws, before anything has run, if a symbol is unresolved, if there is no `main`, or if the
// program would not behave here as it does in an executable.
[[noreturn]] void run_program(const Work& work, std::span<const std::string> arguments,
                              runtime::Options options, const Observer& observe = {});

// A program that the system's linker has made of several inputs.
struct Executable {
  std::string bytes;
  std::vector<const Work*> inputs;  // Those that we compiled.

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
