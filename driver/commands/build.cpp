// `rootwalk build`: an object file, or an executable made of several inputs and the runtime.
#include <fmt/core.h>

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "driver/commands/commands.h"
#include "driver/run/in_process.h"
#include "driver/run/link.h"
#include "driver/run/runnable.h"
#include "driver/system/files.h"
#include "emit/elf_writer.h"

namespace rootwalk::driver {
namespace {

// An input is taken for what it holds, an object or an archive, whatever it is called.
bool is_for_the_linker(std::string_view bytes) {
  return bytes.starts_with("\177ELF") || bytes.starts_with("!<arch>\n") ||
         bytes.starts_with("!<thin>\n");
}

void build_executable(ReportingCompiler& compiler, const Invocation& invocation) {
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
      const pipeline::Work& work =
          compiler.compile(invocation, input, std::move(bytes), pipeline::Goal{});
      require_runnable(work.result.module);
      bytes = emit::write_elf(work.result.image);
    }
    // The linker's complaints will show this name, so it recalls the input's.
    const std::string name = safe_file_name(input.substr(input.rfind('/') + 1));
    objects.push_back(folder / fmt::format("{}-{}.o", objects.size(), name));
    write_file(objects.back(), bytes);
  }
  link_executable(objects, invocation.output);
}

}  // namespace

void build_command(ReportingCompiler& compiler, const Invocation& invocation) {
  if (invocation.object_only) {
    const pipeline::Work& work = compiler.compile(invocation, pipeline::Goal{});
    write_file(invocation.output, emit::write_elf(work.result.image));
  } else {
    build_executable(compiler, invocation);
  }
}

}  // namespace rootwalk::driver
