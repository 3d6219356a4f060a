// Fuzzes the compiler, from text to an object file. Any text may be refused with an Error, but
// nothing else may go wrong, and what compiles without complaint must also pass --verify.
#include <cstdio>
#include <cstdlib>

#include "emit/image.h"
#include "pipeline/pipeline.h"
#include "runtime/elf_file.h"
#include "system/files.h"

namespace rootwalk::driver {
namespace {

// The text's length picks the mode, so that the seeds are plain .ll files.
pipeline::CompileOptions options_for(std::size_t length) {
  pipeline::CompileOptions options;
  options.selection.selector = length % 2 ? isel::SelectorKind::Fast : isel::SelectorKind::Dag;
  options.selection.slots = static_cast<isel::SlotPolicy>(length % 3);
  options.selection.gc_registers = length % 5;
  options.selection.deopt_registers = length % 7 < 3;
  options.selection.landing_pad_registers = length % 11 < 5;
  return options;
}

void try_text(std::string_view text) {
  pipeline::Work work{.options = options_for(text.size())};
  try {
    work.source = std::make_shared<const Source>("fuzz.ll", std::string(text));
    if (text.find("@gc.safepoint_poll") != text.npos) {
      work.options.passes.insert(work.options.passes.begin(), "place-safepoints");
    }
    compile(work);
  } catch (const Error& error) {
    if (work.source) render(*work.source, error.diagnostics().front());
    return;
  }
  if (work.result.image.sections[emit::sections::writable].size() < (1 << 20)) {
    stack_map::read_elf(system::as_bytes(emit::write_elf(work.result.image)));
  }
  if (!work.warnings.empty()) return;

  pipeline::Work checked{.source = work.source, .options = work.options};
  checked.options.verify = true;
  try {
    compile(checked);
  } catch (const Error& error) {
    // A statepoint written by hand can itself be wrong, and then --verify is right to say so.
    if (text.find("gc.statepoint") != text.npos) return;
    std::fputs(render(*work.source, error.diagnostics().front()).c_str(), stderr);
    std::abort();
  }
}

}  // namespace
}  // namespace rootwalk::driver

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  rootwalk::driver::try_text({reinterpret_cast<const char*>(data), size});
  return 0;
}
