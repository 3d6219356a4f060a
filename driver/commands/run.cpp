// `rootwalk run`: compile in memory, and become the program.
#include <cstdio>
#include <cstdlib>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "driver/commands/commands.h"
#include "driver/run/in_process.h"

namespace rootwalk::driver {
namespace {

std::string root_checkers_finding(const pipeline::Work& work) {
  try {
    pipeline::check_roots(work.result);
  } catch (const Error& error) {
    std::string text = "rootwalk: note: the root checker finds this fault in the program's code:\n";
    for (const Diagnostic& diagnostic : error.diagnostics())
      text += render(*work.source, diagnostic);
    return text;
  }
  return "rootwalk: note: the root checker finds no fault in this program's code\n";
}

// There is one run in a process, and `atexit` takes a plain function.
std::string finding;

void print_finding() {
  std::fflush(stdout);
  std::fputs(finding.c_str(), stderr);
}

// A run shows a planted bug's harm but not its cause, and wrong output looks like any other. So
// however the run ends, the root checker's finding is printed last.
void explain_after_run(const pipeline::Work& work, runtime::Hooks& hooks) {
  finding = root_checkers_finding(work);
  std::atexit(print_finding);
  hooks.sink = [](const runtime::Event& event) {
    if (std::holds_alternative<runtime::Stopped>(event)) print_finding();
  };
}

}  // namespace

void run_command(ReportingCompiler& compiler, const Invocation& invocation) {
  require_runnable_host();
  const pipeline::Work& work = compiler.compile(invocation, {.keep = pipeline::Keep::Code});
  std::vector<std::string> arguments = invocation.program_arguments;
  arguments.insert(arguments.begin(), work.source->path());
  runtime::Options options = runtime::options_from_environment();
  if (invocation.has_no_guard) options.guard = false;
  if (invocation.stress != 0) options.stress = invocation.stress;
  if (invocation.logs) options.log = true;
  if (invocation.is_sabotaged) explain_after_run(work, options.hooks);
  run_program(work, arguments, std::move(options));
}

}  // namespace rootwalk::driver
