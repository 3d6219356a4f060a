// Running a compiled module in this process.
//
// This is the tool's only door to the loader and the collector, which exist on x86-64 Linux alone.
// On any other machine both functions throw.
#pragma once

#include <functional>
#include <span>
#include <string>

#include "driver/run/source_terms.h"
#include "pipeline/pipeline.h"
#include "runtime/options.h"

namespace rootwalk::driver {

// Throws, with the reason, if this machine can't run or link what rootwalk makes. A command that
// will do either calls this first, so that it fails before it has done any work.
void require_runnable_host();

// Hears of each event, and is given the means to find its addresses in the source.
using Observer = std::function<void(const runtime::Event&, const SourceTerms&)>;

// Loads the image, calls its `main`, and exits with the result as a C program does. The work must
// have kept its code, so that the log and the reports can speak of source lines and values.
// Throws, before anything has run, if a symbol is unresolved or there is no `main`.
[[noreturn]] void run_program(const pipeline::Work& work, std::span<const std::string> arguments,
                              runtime::Options options, const Observer& observe = {});

}  // namespace rootwalk::driver
