#include "pipeline/run.h"

#include <fmt/core.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <map>
#include <string_view>
#include <utility>

#include "emit/loader.h"
#include "runtime/code/modules.h"
#include "runtime/host.h"
#include "runtime/platform.h"
#include "simulator/process.h"

#ifdef ROOTWALK_CAN_RUN
#include <dlfcn.h>
#include <elf.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include "ir/bits.h"
#include "pipeline/guest.h"
#include "runtime/stack/walk.h"

extern "C" void __register_frame(void* table);
#endif

namespace rootwalk::pipeline {

namespace {

// Two inputs may have internal functions of one name, and the linker keeps just one of the copies
// of an inline function. So each function gets a second, local name: this, and two numbers.
constexpr std::string_view mark = "rootwalk.function.";

template <class Visit>
void for_each_definition(const ir::Module& module, Visit visit) {
  for (const ir::FunctionId id : module.functions.ids()) {
    const ir::GlobalId global = module.functions[id].global;
    if (module.globals[global].is_defined()) visit(id, emit::symbol_of(global));
  }
}

void speak_in(const SourceTerms& terms, const Observer& observe, runtime::Hooks& hooks) {
  hooks.describe_code = [&](const runtime::CodePoint& point) { return terms.describe_code(point); };
  hooks.describe_location = [&](const runtime::CodePoint& point, std::uint32_t location) {
    return terms.describe_location(point, location);
  };
  hooks.describe_address = [&](const runtime::CodePoint& point) {
    return terms.describe_address(point);
  };
  hooks.describe_losses = [&](std::span<const runtime::CodePoint> calls) {
    return terms.describe_losses(calls);
  };
  if (observe) hooks.sink = [&](const runtime::Event& event) { observe(event, terms); };
}

void use_steps(const Steps& steps, runtime::Hooks& hooks) {
  hooks.decode_stack_map = steps.decode_stack_map;
  hooks.walk_stack = steps.walk_stack;
  hooks.update_roots = steps.update_roots;
  hooks.copy_and_scan = steps.copy_and_scan;
  hooks.protocol = steps.stopping_protocol();
}

void use_steps_of(const Work& work, runtime::Options& options) {
  options.values = work.options.values;
  use_steps(work.options.steps, options.hooks);
}

void add_to_runtime(const emit::LoadedImage& image) {
  if (image.main == 0) throw Error("there is nothing to run: the module does not define @main");
  const auto converted = [](std::span<const emit::LoadedSymbol> symbols) {
    std::vector<runtime::LoadedSymbol> result;
    for (const auto& [name, address, size] : symbols) result.push_back({name, address, size});
    return result;
  };
  const std::span<const std::uint8_t> roots = image.global_roots.bytes;
  runtime::add_hosted_module({image.stack_maps.bytes,
                              converted(image.functions),
                              converted(image.variables),
                              {reinterpret_cast<const global_roots::Run*>(roots.data()),
                               roots.size() / sizeof(global_roots::Run)},
                              image.barrier_notes.bytes});
}

// Says which input an error is about.
template <class Check>
void check_each(std::span<const Work* const> works, Check check) {
  for (std::size_t input = 0; input < works.size(); ++input) {
    try {
      check(input, works[input]->result);
    } catch (const Error& error) {
      throw simulator::InputError(error, input);
    }
  }
}

}  // namespace

// ---- In the simulator ----

void simulate_program(std::span<const Work* const> works, std::span<const std::string> arguments,
                      runtime::Options options, const Observer& observe, const Work* shown,
                      const Watch& watch) {
  std::vector<const emit::Image*> images;
  check_each(works, [&](std::size_t /*input*/, const Compilation& compilation) {
    require_simulable(compilation.module);
    images.push_back(&compilation.image);
  });
  simulator::Process process(images, arguments.front());
  if (works.size() > 1 && process.image().main == 0) {
    throw Error("there is nothing to run: no input defines @main");
  }

  std::vector<SourceTerms::Start> starts;
  check_each(works, [&](std::size_t input, const Compilation& compilation) {
    const ir::Module& module = compilation.module;
    const auto address_of = [&](emit::SymbolId id) { return process.address_of(input, id); };
    require_runnable(module, [&](const std::string& name) { return process.is_in_library(name); });
    require_no_replacements(compilation, [&](const std::string& name, bool is_function) {
      return is_function ? process.is_in_library(name) : simulator::Library::is_variable(name);
    });
    require_c_convention(module, process.image(), address_of);
    for_each_definition(module, [&](ir::FunctionId id, emit::SymbolId symbol) {
      const CompiledFunction& function = compilation.functions[id];
      process.processor().load(module, function.allocated, function.emission, address_of(symbol));
      starts.push_back({address_of(symbol), &compilation, id});
    });
  });
  add_to_runtime(process.image());

  const SourceTerms terms(std::move(starts), shown ? &shown->result : nullptr);
  speak_in(terms, observe, options.hooks);
  use_steps_of(*works.front(), options);
  if (watch) watch(process.processor(), terms);
  process.run(arguments, std::move(options));
}

void Executable::add_input(const Work& work, emit::Image& image) {
  for_each_definition(work.result.module, [&](ir::FunctionId id, emit::SymbolId symbol) {
    image.symbols.add({.name = fmt::format("{}{}.{}", mark, inputs.size(), id.index),
                       .section = image.symbols[symbol].section,
                       .offset = image.symbols[symbol].offset});
  });
  inputs.push_back(&work);
  steps = work.options.steps;
}

// ---- Natively ----

#ifndef ROOTWALK_CAN_RUN

namespace {

Error cannot_link() {
  return Error(
      "cannot link programs on this machine: rootwalk's code and its runtime are for x86-64 Linux; "
      "'run' simulates them here, and 'build -c' makes an object file");
}

}  // namespace

void require_linker() { throw cannot_link(); }

void run_program(const Work& work, std::span<const std::string> arguments, runtime::Options options,
                 const Observer& observe, const Watch& watch) {
  const Work* const only = &work;
  simulate_program({&only, 1}, arguments, std::move(options), observe, only, watch);
}

std::string Executable::last_input() { throw cannot_link(); }

std::string Executable::obstacle() const { throw cannot_link(); }

void run_program(const Executable& /*executable*/, std::span<const std::string> /*arguments*/,
                 runtime::Options /*options*/, const Observer& /*observe*/, const Work* /*shown*/) {
  throw cannot_link();
}

void run_alone(const Executable& /*executable*/, std::span<const std::string> /*arguments*/,
               const runtime::Options& /*options*/) {
  throw cannot_link();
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

bool is_library_variable([[maybe_unused]] void* address) {
#ifdef __GLIBC__
  Dl_info info{};
  void* entry = nullptr;
  return dladdr1(address, &info, &entry, RTLD_DL_SYMENT) != 0 && entry &&
         ELF64_ST_TYPE(static_cast<const Elf64_Sym*>(entry)->st_info) == STT_OBJECT;
#else
  return true;  // There is no way to tell, and refusing is safe.
#endif
}

bool is_in_use_natively(const std::string& name, bool is_function) {
  void* const librarys = dlsym(RTLD_DEFAULT, name.c_str());
  return librarys && (is_function || is_library_variable(librarys));
}

// Asks for memory near this program, so that calls to the runtime in it need no stub.
emit::Block map_memory(std::uint64_t size, std::uint64_t alignment) {
  constexpr std::uint64_t gap = 256 << 20;
  size += alignment;
  const std::uintptr_t here = align_up(reinterpret_cast<std::uintptr_t>(&map_memory), alignment);
  void* const hint = here > gap + size ? reinterpret_cast<void*>(here - gap - size) : nullptr;
  void* const memory =
      mmap(hint, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED) throw Error(fmt::format("can't map {} bytes for the program", size));
  const std::uintptr_t address = align_up(reinterpret_cast<std::uintptr_t>(memory), alignment);
  return {address, reinterpret_cast<std::uint8_t*>(address)};
}

// It stays loaded, for whatever the program leaves to `atexit`.
emit::LoadedImage load_natively(const emit::Image& image) {
  emit::LoadedImage loaded = emit::load(image, map_memory, [&](emit::SymbolId id) {
    return reinterpret_cast<std::uintptr_t>(resolve(image.symbols[id].name));
  });
  const auto protect = [](const emit::LoadedPart& part, int access) {
    if (mprotect(part.bytes.data(), part.bytes.size(), access) == 0) return;
    throw Error("the system doesn't allow running code from memory");
  };
  protect(loaded.code, PROT_READ | PROT_EXEC);
  protect(loaded.constants, PROT_READ);
  for (const emit::LoadedPart& table : loaded.unwind_tables) __register_frame(table.bytes.data());
  return loaded;
}

std::vector<SourceTerms::Start> find_marks(const Executable& executable, const Guest& guest) {
  std::map<std::string, runtime::Address> marks;
  for (const runtime::LoadedSymbol& symbol : guest.symbols(elf::SymbolType::Data)) {
    if (symbol.name.starts_with(mark)) marks[symbol.name] = symbol.address;
  }
  std::vector<SourceTerms::Start> starts;
  for (std::size_t input = 0; input < executable.inputs.size(); ++input) {
    const Compilation& compilation = executable.inputs[input]->result;
    for_each_definition(compilation.module, [&](ir::FunctionId id, emit::SymbolId /*symbol*/) {
      const auto found = marks.find(fmt::format("{}{}.{}", mark, input, id.index));
      if (found != marks.end()) starts.push_back({found->second, &compilation, id});
    });
  }
  return starts;
}

// A guest has a runtime of its own, if it uses one. That is started as the first constructor.
struct GuestsRuntime {
  void (*join_host)(const runtime::Options& options, runtime::Address stack_base) = nullptr;
  runtime::Options options;
};

int start_guests_runtime(int /*argc*/, char** /*argv*/, char** /*environment*/) {
  const auto& [join_host, options] = runtime::the<GuestsRuntime>();
  if (join_host) join_host(options, rootwalk_stack_base);
  return 0;
}

}  // namespace

void require_linker() {}

void run_program(const Work& work, std::span<const std::string> arguments, runtime::Options options,
                 const Observer& observe, const Watch& watch) {
  const Work* const only = &work;
  if (options.simulate) simulate_program({&only, 1}, arguments, options, observe, only, watch);
  require_runnable(work.result.module);
  require_no_replacements(work.result, is_in_use_natively);
  const emit::LoadedImage image = load_natively(work.result.image);
  const auto address_of = [&](emit::SymbolId symbol) { return image.addresses[symbol]; };
  require_c_convention(work.result.module, image, address_of);
  add_to_runtime(image);

  runtime::EntryPoints entry_points{.main = reinterpret_cast<runtime::Procedure>(image.main)};
  for (const runtime::Address constructor : image.constructors) {
    entry_points.constructors.push_back(reinterpret_cast<runtime::Procedure>(constructor));
  }
  for (const runtime::Address destructor : image.destructors) {
    std::atexit(reinterpret_cast<void (*)()>(destructor));
  }
  std::vector<SourceTerms::Start> starts;
  for_each_definition(work.result.module, [&](ir::FunctionId id, emit::SymbolId symbol) {
    starts.push_back({address_of(symbol), &work.result, id});
  });
  const SourceTerms terms(std::move(starts), &work.result);
  speak_in(terms, observe, options.hooks);
  use_steps_of(work, options);
  runtime::run_main(entry_points, arguments, std::move(options));
}

std::string Executable::last_input() { return filler_as_assembly(); }

std::string Executable::obstacle() const { return obstacle_to_hosting(bytes); }

void run_program(const Executable& executable, std::span<const std::string> arguments,
                 runtime::Options options, const Observer& observe, const Work* shown) {
  const Guest guest(executable.bytes);
  const SourceTerms terms(find_marks(executable, guest), shown ? &shown->result : nullptr);
  speak_in(terms, observe, options.hooks);
  use_steps(executable.steps, options.hooks);

  auto& [join_host, guests_options] = runtime::the<GuestsRuntime>();
  guests_options = options;
  runtime::EntryPoints entry_points{.constructors = {start_guests_runtime}};
  const std::vector<runtime::LoadedSymbol> functions = guest.symbols(elf::SymbolType::Function);
  for (const auto& [name, address, size] : functions) {
    if (name == "main") entry_points.main = reinterpret_cast<runtime::Procedure>(address);
    if (name == "rootwalk_join_host") join_host = reinterpret_cast<decltype(join_host)>(address);
  }
  if (!entry_points.main) throw Error("there is nothing to run: no input has a function @main");
  for (const auto list : {elf::SectionType::EarlyConstructors, elf::SectionType::Constructors}) {
    for (const runtime::Address constructor : guest.list(list)) {
      entry_points.constructors.push_back(reinterpret_cast<runtime::Procedure>(constructor));
    }
  }
  for (const runtime::Address destructor : guest.list(elf::SectionType::Destructors)) {
    std::atexit(reinterpret_cast<void (*)()>(destructor));
  }
  // Our own runtime only names the globals, and reports a crash if the guest has no runtime.
  runtime::add_module({.functions = functions, .variables = guest.symbols(elf::SymbolType::Data)});
  runtime::run_main(entry_points, arguments, std::move(options));
}

void run_alone(const Executable& executable, std::span<const std::string> arguments,
               const runtime::Options& options) {
  const std::pair<const char*, std::uint64_t> settings[] = {{"ROOTWALK_GC_STRESS", options.stress},
                                                            {"ROOTWALK_GC_LOG", options.log},
                                                            {"ROOTWALK_GC_GUARD", options.guard},
                                                            {"ROOTWALK_GC_STRICT", options.strict}};
  for (const auto& [name, value] : settings) setenv(name, std::to_string(value).c_str(), 1);
  std::vector<char*> words;
  for (const std::string& word : arguments) words.push_back(const_cast<char*>(word.c_str()));
  words.push_back(nullptr);
  execv(file_in_memory(executable.bytes).c_str(), words.data());
  throw Error(fmt::format("cannot start the program: {}", std::strerror(errno)));
}

#endif

}  // namespace rootwalk::pipeline
