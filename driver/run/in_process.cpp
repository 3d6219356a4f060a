#include "driver/run/in_process.h"

#include <dlfcn.h>

#include <cstdlib>
#include <utility>

#include "driver/run/source_terms.h"
#include "emit/loader.h"
#include "runtime/host.h"
#include "runtime/platform.h"

namespace rootwalk::driver {

#ifndef ROOTWALK_CAN_RUN

namespace {

Error cannot_run() {
  return Error(
      "cannot run or link programs on this machine: rootwalk's code and its runtime are for x86-64 "
      "Linux; 'opt', 'show', 'viz' (without --run), 'explain', 'stackmap' and 'build -c' work "
      "here");
}

}  // namespace

void require_runnable_host() { throw cannot_run(); }

void run_program(const Work& /*work*/, std::span<const std::string> /*arguments*/,
                 runtime::Options /*options*/, const Observer& /*observe*/) {
  throw cannot_run();
}

#else

namespace {

using Main = int (*)(int, char**, char**);

void* resolve(const std::string& name) {
  if (void* address = runtime::find_symbol(name)) return address;
  // The C library leaves this one to the linker, so it can't be found by name.
  if (name == "atexit") return reinterpret_cast<void*>(&atexit);
  if (void* address = dlsym(RTLD_DEFAULT, name.c_str())) return address;
  // An executable gets this library too, and through it the math library.
  void* library = dlopen("libstdc++.so.6", RTLD_LAZY);
  return library ? dlsym(library, name.c_str()) : nullptr;
}

// Constructors may allocate, so they too must run under the runtime, which calls one plain
// function. There is one program in a process, and these are its parts.
Main program_main = nullptr;
std::span<const emit::LoadedImage::Procedure> program_constructors;

int construct_and_call_main(int count, char** arguments, char** environment) {
  for (const auto constructor : program_constructors) constructor();
  // Stack walks end where main's frame did, so the exit handlers must run below that too.
  std::exit(program_main(count, arguments, environment));
}

void tell_runtime_about(const emit::LoadedImage& image) {
  runtime::LoadedModule module{.stack_maps = image.stack_maps()};
  for (const emit::LoadedFunction& function : image.functions()) {
    module.functions.push_back(
        {function.name, reinterpret_cast<runtime::Address>(function.address), function.size});
  }
  runtime::add_module(std::move(module));
}

}  // namespace

void require_runnable_host() {}

void run_program(const Work& work, std::span<const std::string> arguments, runtime::Options options,
                 const Observer& observe) {
  const emit::LoadedImage image(work.result.image, resolve);
  program_main = reinterpret_cast<Main>(image.find_function("main"));
  if (!program_main) throw Error("there is nothing to run: the module does not define @main");
  program_constructors = image.constructors();
  for (const auto destructor : image.destructors()) std::atexit(destructor);
  tell_runtime_about(image);

  const SourceTerms terms(work.result, image);
  options.hooks.decode_stack_map = work.options.steps.decode_stack_map;
  options.hooks.update_roots = work.options.steps.update_roots;
  options.hooks.describe_code = [&](const runtime::CodePoint& point) {
    return terms.describe_code(point);
  };
  options.hooks.describe_location = [&](const runtime::CodePoint& point, std::uint32_t location) {
    return terms.describe_location(point, location);
  };
  if (observe) options.hooks.sink = [&](const runtime::Event& event) { observe(event, terms); };

  // This never returns, so the code stays loaded for whatever the program left to `atexit`.
  const Main entry = program_constructors.empty() ? program_main : construct_and_call_main;
  runtime::run_main(reinterpret_cast<void*>(entry), arguments, std::move(options));
}

#endif

}  // namespace rootwalk::driver
