// `rootwalk opt`, `show`, `explain` and `stackmap`: the commands that print text.
#include <fmt/core.h>

#include <stdexcept>
#include <string>
#include <vector>

#include "driver/commands/commands.h"
#include "driver/commands/focus.h"
#include "driver/system/files.h"
#include "ir/printer.h"
#include "viz/elf/stack_map_dump.h"
#include "viz/stages.h"
#include "viz/story.h"

namespace rootwalk::driver {

void opt_command(ReportingCompiler& compiler, const Invocation& invocation) {
  const pipeline::Work& work = compiler.compile(invocation, {.last = pipeline::Phase::Passes});
  write_file(invocation.output, ir::print(work.result.module));
}

void show_command(ReportingCompiler& compiler, const Invocation& invocation) {
  const viz::Stage& stage = *viz::find_stage(invocation.stage);
  const pipeline::Work& work = compiler.compile(invocation, goal_for(stage));
  const auto foci = find_foci(work.result, invocation.function, invocation.block);
  std::string text;
  if (invocation.json) {
    text = viz::json(work.result, stage, foci);
  } else {
    for (const viz::Focus& focus : foci) {
      text += (text.empty() ? "" : "\n") + viz::text(work.result, stage, focus);
    }
  }
  write_file(invocation.output, text);
}

void explain_command(ReportingCompiler& compiler, const Invocation& invocation) {
  const pipeline::Compilation& compilation =
      compiler.compile(invocation, {.keep = pipeline::Keep::Accounts}).result;
  std::string text;
  for (const auto& [function, value] :
       find_values(compilation, invocation.function, invocation.value)) {
    text += text.empty() ? "" : "\n";
    text += viz::story_text(compilation, function, value);
  }
  write_file(invocation.output, text);
}

void stackmap_command(ReportingCompiler& /*compiler*/, const Invocation& invocation) {
  const std::string& path = invocation.inputs.front();
  const std::string bytes = read_file(path);
  stack_map::ElfFile file;
  try {
    file = stack_map::read_elf(as_bytes(bytes));
  } catch (const std::runtime_error& error) {
    throw Error(fmt::format("'{}': {}", path, error.what()));
  }
  const auto print = invocation.json  ? viz::stack_maps_as_json
                     : invocation.hex ? viz::stack_maps_as_hex
                                      : viz::stack_maps_as_text;
  write_file(invocation.output, print(file));
}

}  // namespace rootwalk::driver
