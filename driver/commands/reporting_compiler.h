// The pipeline as a command uses it: reads the input, compiles it, and prints the messages.
#pragma once

#include <memory>
#include <string>

#include "driver/commands/invocation.h"
#include "pipeline/pipeline.h"

namespace rootwalk::driver {

class ReportingCompiler {
 public:
  // Prints the warnings and any statistics. The result lasts until the next call.
  const pipeline::Work& compile(const Invocation& invocation, const std::string& path,
                                std::string bytes, pipeline::Goal goal);
  // The same for a command's one input.
  const pipeline::Work& compile(const Invocation& invocation, pipeline::Goal goal);

  // The file last compiled, or null if none has been read.
  std::shared_ptr<const Source> source() const { return work_ ? work_->source : nullptr; }

  // Prints each message, against the file last compiled if it has a position.
  void report(const Diagnostics& diagnostics) const;
  void note(std::string text) const;

 private:
  std::unique_ptr<pipeline::Work> work_;
};

}  // namespace rootwalk::driver
