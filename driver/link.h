// From a command's inputs to an executable, for `build`, and for `run` when one module is not all.
//
// Each input in IR or C becomes an object in a temporary folder, and the system's C++ compiler
// links those and the other inputs with the runtime's archive.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "driver/commands.h"
#include "pipeline/run.h"

namespace rootwalk::driver {

// Compiles what the compiler last read, and gives its object file.
std::string make_object(ReportingCompiler& compiler, const Invocation& invocation);

// A command's inputs, with those in IR or C compiled.
class Program {
 public:
  // `keep` is Nothing for `build`. For a run it is at least Code.
  Program(ReportingCompiler& compiler, const Invocation& invocation, pipeline::Keep keep);

  struct Input {
    std::string path;
    std::shared_ptr<pipeline::Work> work;  // Null for an object, an archive or a library.
    std::string bytes;  // Of such a file, if it is standard input and so can't be read again.
  };
  const std::vector<Input>& inputs() const { return inputs_; }

  // Then there is nothing to link: the loader takes the module's image as it is.
  bool is_one_module() const;

  // For the simulator, which links by itself. Throws if anything but IR and C is to be linked.
  std::vector<const pipeline::Work*> works_to_simulate() const;

  // Throws, with the linker's complaints in our words, if the link fails.
  pipeline::Executable link() const;

 private:
  bool is_for_run() const { return keep_ != pipeline::Keep::Nothing; }

  const Invocation& invocation_;
  pipeline::Keep keep_;
  std::vector<Input> inputs_;
};

}  // namespace rootwalk::driver
