#include "driver/run/in_process.h"

#include <dlfcn.h>
#include <pthread.h>

#include <cstdlib>
#include <utility>
#include <vector>

#include "driver/run/runnable.h"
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

void run_program(const pipeline::Work& /*work*/, std::span<const std::string> /*arguments*/,
                 runtime::Options /*options*/, const Observer& /*observe*/) {
  throw cannot_run();
}

#else

namespace {

void* resolve(const std::string& name) {
  if (void* address = runtime::find_symbol(name)) return address;
  // The C library leaves these to the linker, so they can't be found by name.
  if (name == "atexit") return reinterpret_cast<void*>(&atexit);
  if (name == "at_quick_exit") return reinterpret_cast<void*>(&at_quick_exit);
  if (name == "pthread_atfork") return reinterpret_cast<void*>(&pthread_atfork);
  if (void* address = dlsym(RTLD_DEFAULT, name.c_str())) return address;
  // An executable gets this library too, and through it the math library.
  void* library = dlopen("libstdc++.so.6", RTLD_LAZY);
  return library ? dlsym(library, name.c_str()) : nullptr;
}

std::vector<runtime::LoadedSymbol> for_the_runtime(std::span<const emit::LoadedSymbol> symbols) {
  std::vector<runtime::LoadedSymbol> result;
  for (const auto& [name, address, size] : symbols) {
    result.push_back({name, reinterpret_cast<runtime::Address>(address), size});
  }
  return result;
}

runtime::EntryPoints entry_points_of(const emit::LoadedImage& image) {
  runtime::EntryPoints entry_points{
      .main = reinterpret_cast<runtime::Procedure>(image.find_function("main"))};
  if (!entry_points.main) throw Error("there is nothing to run: the module does not define @main");
  for (const auto constructor : image.constructors()) {
    entry_points.constructors.push_back(reinterpret_cast<runtime::Procedure>(constructor));
  }
  return entry_points;
}

}  // namespace

void require_runnable_host() {}

void run_program(const pipeline::Work& work, std::span<const std::string> arguments,
                 runtime::Options options, const Observer& observe) {
  require_runnable(work.result.module);
  const emit::LoadedImage image(work.result.image, resolve);
  const runtime::EntryPoints entry_points = entry_points_of(image);
  for (const auto destructor : image.destructors()) std::atexit(destructor);
  runtime::add_module({image.stack_maps(), for_the_runtime(image.functions()),
                       for_the_runtime(image.variables()), image.global_roots()});

  const SourceTerms terms(work.result, image);
  options.hooks.decode_stack_map = work.options.steps.decode_stack_map;
  options.hooks.update_roots = work.options.steps.update_roots;
  options.hooks.describe_code = [&](const runtime::CodePoint& point) {
    return terms.describe_code(point);
  };
  options.hooks.describe_location = [&](const runtime::CodePoint& point, std::uint32_t location) {
    return terms.describe_location(point, location);
  };
  options.hooks.describe_address = [&](const runtime::CodePoint& point) {
    return terms.describe_address(point);
  };
  if (observe) options.hooks.sink = [&](const runtime::Event& event) { observe(event, terms); };

  // This never returns, so the code stays loaded for whatever the program left to `atexit`.
  runtime::run_main(entry_points, arguments, std::move(options));
}

#endif

}  // namespace rootwalk::driver
