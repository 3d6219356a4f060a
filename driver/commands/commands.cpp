#include "driver/commands/commands.h"

#include <fmt/core.h>

#include <stdexcept>

#include "driver/commands/focus.h"
#include "driver/link.h"
#include "driver/run.h"
#include "driver/sabotage.h"
#include "driver/stack_map_dump.h"
#include "driver/system/files.h"
#include "emit/elf_writer.h"
#include "ir/printer.h"
#include "viz/stages.h"
#include "viz/story.h"

namespace rootwalk::driver {
namespace {

// An input is taken for what it holds, whatever it is called.
bool is_for_the_linker(std::string_view bytes) {
  return bytes.starts_with("\177ELF") || bytes.starts_with("!<arch>\n");
}

}  // namespace

void run_command(ReportingCompiler& compiler, const Invocation& invocation) {
  require_runnable_host();
  const Work& work = compiler.compile(invocation, {.keep = Keep::Code});
  std::vector<std::string> arguments = invocation.program_arguments;
  arguments.insert(arguments.begin(), work.source->path());
  runtime::Options options = runtime::options_from_environment();
  if (invocation.stress != 0) options.stress = invocation.stress;
  if (invocation.logs) options.log = true;
  if (invocation.is_sabotaged) explain_after_run(work, options.hooks);
  run_program(work, arguments, std::move(options));
}

void build_command(ReportingCompiler& compiler, const Invocation& invocation) {
  if (invocation.object_only) {
    write_file(invocation.output, emit::write_elf(compiler.compile(invocation, {}).result.image));
    return;
  }
  require_runnable_host();
  const TemporaryFolder folder;
  std::vector<std::string> objects;
  for (const std::string& input : invocation.inputs) {
    std::string bytes = read_file(input);
    const bool is_compiled = is_for_the_linker(bytes);
    if (is_compiled && input != "-") {
      objects.push_back(input);
      continue;
    }
    if (!is_compiled) {
      bytes =
          emit::write_elf(compiler.compile(invocation, input, std::move(bytes), {}).result.image);
    }
    // The linker's complaints will show this name, so it recalls the input's.
    const std::string name = safe_file_name(input.substr(input.rfind('/') + 1));
    objects.push_back(folder / fmt::format("{}-{}.o", objects.size(), name));
    write_file(objects.back(), bytes);
  }
  link_executable(objects, invocation.output);
}

void opt_command(ReportingCompiler& compiler, const Invocation& invocation) {
  const Work& work = compiler.compile(invocation, {.last = viz::Phase::Passes});
  write_file(invocation.output, ir::print(work.result.module));
}

void show_command(ReportingCompiler& compiler, const Invocation& invocation) {
  const viz::Stage& stage = *viz::find_stage(invocation.stage);
  const Work& work = compiler.compile(invocation, {stage.needs, Keep::Everything});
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
  const viz::Compilation& compilation =
      compiler.compile(invocation, {.keep = Keep::Everything}).result;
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
  const auto print = invocation.json  ? stack_maps_as_json
                     : invocation.hex ? stack_maps_as_hex
                                      : stack_maps_as_text;
  write_file(invocation.output, print(file));
}

}  // namespace rootwalk::driver
