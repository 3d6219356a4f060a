// Running a compiled module in this process.
#pragma once

#include <functional>
#include <span>
#include <string>

#include "driver/pipeline.h"
#include "driver/run/source_terms.h"
#include "runtime/host.h"

namespace rootwalk::driver {

// Throws, with the reason, if this machine can't run what rootwalk makes.
void require_runnable_host();

// Hears of each event, and is given the means to find its addresses in the source.
using Observer = std::function<void(const runtime::Event&, const SourceTerms&)>;

// Loads the image, calls its `main`, and exits with the result as a C program does. The work must
// have kept its code, so that the log and the reports can speak of source lines and values.
// Throws, before anything has run, if a symbol is unresolved or there is no `main`.
[[noreturn]] void run_program(const Work& work, std::span<const std::string> arguments,
                              runtime::Options options, const Observer& observe = {});

}  // namespace rootwalk::driver
