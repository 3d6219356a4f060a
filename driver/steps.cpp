// `--step FILE`: a learner's own step takes the place of ours, for any program.
#include <fmt/core.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstring>
#include <deque>
#include <filesystem>
#include <memory>

#include "course/step_library.h"
#include "driver/commands.h"
#include "ir/prose.h"
#include "system/process.h"

namespace rootwalk::driver {
namespace {

Error no_step_in(const std::string& path) {
  std::vector<std::string_view> names;
  for (const course::Exercise& exercise : course::exercises()) {
    if (exercise.step.plant) names.push_back(exercise.step.function);
  }
  sort_unique(names);
  if (path.ends_with("front-end.cpp")) {
    return Error(
        "a front end is a program of its own, and no step of the pipeline; "
        "include/course/steps/sprig_main.h in the workspace says how to build it");
  }
  return Error(
      fmt::format("'{}' defines no step of the pipeline; those are {}", path, joined(names)));
}

using Libraries = std::deque<course::StepLibrary>;

// What a step lacks if it would never be called, or "".
std::string_view option_needed(const course::Step& step, const pipeline::CompileOptions& options) {
  const auto has = [&](const char* pass) { return std::ranges::count(options.passes, pass) != 0; };
  const std::pair<std::string_view, std::string_view> needs[] = {
      {"place_polls",
       has("place-safepoints") ? "" : "--passes=place-safepoints,rewrite-statepoints"},
      {"find_collecting", options.optimize || has("infer-leaves") ? "" : "-O"},
      {"find_previous_slot",
       options.selection.slots == isel::SlotPolicy::Llvm ? "" : "--spill-slots=llvm"},
      {"choose_register_roots", options.selection.gc_registers > 0 ? "" : "--gc-registers=N"}};
  for (const auto& [function, option] : needs) {
    if (function == step.function) return option;
  }
  return "";
}

pid_t worker = 0;
[[maybe_unused]] Libraries* left_to_parent = nullptr;

// A step is ordinary C++, and may crash. That must not look like a fault of rootwalk's, or of the
// program. So the command goes on in a child, and this process stays behind to say how that ended.
// It also removes the libraries' files, but only then: the runtime reads every file that is loaded.
void go_on_in_child(const ReportingCompiler& compiler, const Invocation& invocation,
                    std::unique_ptr<Libraries> libraries) {
  std::fflush(nullptr);
  worker = fork();
  if (worker < 0) throw system::cannot("start a process");
  if (worker == 0) {
    left_to_parent = libraries.release();
    return;
  }

  for (const int request : {SIGHUP, SIGINT, SIGTERM}) {
    std::signal(request, [](int signal) { kill(worker, signal); });
  }
  int status = 0;
  while (waitpid(worker, &status, 0) < 0 && errno == EINTR) continue;
  libraries.reset();
  if (WIFEXITED(status)) _exit(WEXITSTATUS(status));
  const int signal = WTERMSIG(status);
  if (signal == SIGSEGV || signal == SIGBUS || signal == SIGABRT || signal == SIGFPE ||
      signal == SIGILL || signal == SIGTRAP) {
    compiler.note(fmt::format(
        "this crashed ({}) with {} in the pipeline; 'rootwalk learn check' tries a step on "
        "inputs of a few lines",
        strsignal(signal), joined(invocation.step_files, " and ")));
  }
  _exit(system::killed_by_signal + signal);
}

}  // namespace

void plant_steps(const ReportingCompiler& compiler, Invocation& invocation) {
  if (invocation.step_files.empty()) return;
  system::refuse_to_overwrite(invocation.output, invocation.step_files);
  auto libraries = std::make_unique<Libraries>();
  std::vector<std::string_view> planted;
  for (const std::string& path : invocation.step_files) {
    const std::string text = Source(path, system::read_file(path)).text();
    const std::vector<course::Step> steps = course::steps_defined_in(text);
    if (steps.empty()) throw no_step_in(path);
    for (const course::Step& step : steps) {
      if (std::ranges::count(planted, step.function) != 0) {
        throw Error(fmt::format("'{}' defines {}, as an earlier --step does", path, step.function));
      }
      const course::StepLibrary& library =
          libraries->emplace_back(step, path, text, std::filesystem::absolute(path).parent_path());
      if (!library.complaints().empty()) {
        throw Error(fmt::format("'{}': {}", path, joined(split(library.complaints(), "\n"), "\n")));
      }
      step.plant(invocation.compile.steps, library.load());
      planted.push_back(step.function);
      if (const auto option = option_needed(step, invocation.compile); !option.empty()) {
        compiler.note(fmt::format("for {} to shape the code, add {}", step.function, option));
      }
      if (step.source.starts_with("runtime/")) invocation.has_step_of_runtime = true;
    }
  }
  go_on_in_child(compiler, invocation, std::move(libraries));
}

}  // namespace rootwalk::driver
