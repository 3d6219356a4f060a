// Recording a run of the compiled program, for the explorer and the heap picture.
//
// The run is made in a child process with a time limit, so whatever the program does there is a
// recording, which says how it ended.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "pipeline/pipeline.h"
#include "viz/run/recording.h"

namespace rootwalk::driver {

struct RecordingPlan {
  std::vector<std::string> arguments;  // Without the program's name.
  std::uint64_t stress = 1;
  // Collections are recorded in detail from this one on, up to a limit. So are the last few of a
  // run that the runtime stops.
  std::uint64_t first_collection = 1;
};

// The work must have kept its accounts.
viz::Recording record_run(const pipeline::Work& work, const RecordingPlan& plan);

}  // namespace rootwalk::driver
