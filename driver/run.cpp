// `rootwalk run`: compile, and become the program.
//
// One module goes from the compiler straight into memory. Anything more is linked as `build` links
// it, and then loaded. The simulator takes any number of modules, and nothing else.
#include <fmt/core.h>

#include <cstdio>
#include <cstdlib>
#include <utility>
#include <variant>

#include "driver/commands.h"
#include "driver/link.h"
#include "ir/prose.h"
#include "pipeline/run.h"
#include "simulator/process.h"

namespace rootwalk::driver {
namespace {

void check_compiled(const pipeline::Work& work) {
  pipeline::check_roots(work.result);
  if (!work.result.barriers || !work.result.barriers->has_replaced_step) return;
  // Barriers are checked in the IR that their pass leaves, which is gone by now.
  pipeline::Work again{work.source, work.options, {.last = pipeline::Phase::Passes}};
  again.options.verify = true;
  pipeline::compile(again);
}

std::string root_checkers_finding(const Program& program, const Invocation& invocation) {
  for (const Program::Input& input : program.inputs()) {
    try {
      if (input.work) check_compiled(*input.work);
    } catch (const Error& error) {
      std::string text =
          "rootwalk: note: the root checker finds this fault in the program's code:\n";
      for (const Diagnostic& diagnostic : error.diagnostics()) {
        if (diagnostic.text.starts_with("--verify")) continue;  // Nobody asked for it here.
        text += render(*input.work->source, diagnostic);
      }
      return text;
    }
  }
  if (!invocation.is_sabotaged) return "";
  return "rootwalk: note: the root checker finds no fault in this program's code\n";
}

// There is one run in a process, and `atexit` takes a plain function.
std::string finding;
std::string suspicion;  // Of a learner's collector, if the run is stopped.

void print_finding() {
  std::fflush(stdout);
  std::fputs(finding.c_str(), stderr);
}

// With --sabotage or a wrong --step, a run shows what harm the bug does but not where it is, and
// the program may even print a wrong answer and exit normally. So however it ends, the root
// checker's finding follows.
void explain_after_run(const Program& program, const Invocation& invocation,
                       runtime::Hooks& hooks) {
  finding = root_checkers_finding(program, invocation);
  if (invocation.has_step_of_runtime) {
    suspicion = fmt::format(
        "rootwalk: note: that report takes the collector to be right; but this run had {} in it, "
        "so try 'rootwalk learn check' first\n",
        joined(invocation.step_files, " and "));
  }
  std::atexit(print_finding);
  hooks.sink = [](const runtime::Event& event) {
    if (!std::holds_alternative<runtime::Stopped>(event)) return;
    print_finding();
    std::fputs(suspicion.c_str(), stderr);
  };
}

}  // namespace

void run_command(ReportingCompiler& compiler, const Invocation& invocation) {
  const Program program(compiler, invocation, pipeline::Keep::Code);
  const std::vector<std::string> arguments = arguments_for_main(invocation);
  runtime::Options options = runtime::options_from_environment();
  if (invocation.has_no_guard) options.guard = false;
  if (invocation.stress != 0) options.stress = invocation.stress;
  if (invocation.logs) options.log = true;
  if (invocation.is_strict || invocation.is_sabotaged) options.strict = true;
  if (invocation.has_foreign_step()) explain_after_run(program, invocation, options.hooks);
  if (invocation.simulates) {
    options.million_instructions =
        invocation.million_instructions.value_or(options.million_instructions);
    const std::vector<const pipeline::Work*> works = program.works_to_simulate();
    try {
      pipeline::simulate_program(works, arguments, std::move(options), {},
                                 works.size() == 1 ? works.front() : nullptr);
    } catch (const simulator::InputError& error) {
      compiler.return_to(program.inputs()[error.input].work);
      throw;
    }
  }
  if (program.is_one_module()) {
    pipeline::run_program(*program.inputs()[0].work, arguments, std::move(options));
  }

  const pipeline::Executable executable = program.link();
  const std::string obstacle = executable.obstacle();
  if (obstacle.empty()) pipeline::run_program(executable, arguments, std::move(options));
  if (invocation.has_step_of_runtime) {
    throw Error(
        fmt::format("the program must run apart from rootwalk, since {}; so a --step of the "
                    "runtime can't reach it",
                    obstacle));
  }
  if (options.log) {
    compiler.note(fmt::format(
        "the program runs apart from rootwalk, since {}; so its log has no source lines or names",
        obstacle));
  }
  if (invocation.has_foreign_step()) print_finding();
  pipeline::run_alone(executable, arguments, options);
}

}  // namespace rootwalk::driver
