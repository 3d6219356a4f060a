// Recording a run of the compiled program, for the explorer and the heap picture.
//
// The caller says how the program is started, since `viz` may have to link it first and the
// playground never does:
//
//     record_run(work, invocation, [&](const auto& options, const auto& observe, const auto& watch)
//     {
//       pipeline::run_program(work, arguments, options, observe, watch);
//     });
#pragma once

#include <functional>
#include <string_view>

#include "driver/commands.h"
#include "pipeline/run.h"
#include "viz/run/recording.h"

namespace rootwalk::driver {

// Like `run_program`, it ends the process or throws.
using Start =
    std::function<void(const runtime::Options&, const pipeline::Observer&, const pipeline::Watch&)>;

// The work is the input that the page or picture shows, and must have kept its accounts.
viz::Recording record_run(const pipeline::Work& work, const Invocation& invocation,
                          const Start& start);

// What stands for the run of a program that could not be linked.
viz::Recording refused_run(std::string_view reason);

}  // namespace rootwalk::driver
