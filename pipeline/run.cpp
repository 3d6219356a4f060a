#include "pipeline/run.h"

#include <dlfcn.h>
#include <fmt/core.h>
#include <pthread.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <string_view>
#include <utility>

#include "ir/input.h"
#include "ir/printer.h"
#include "ir/prose.h"
#include "passes/basics/leaf_calls.h"
#include "runtime/host.h"
#include "runtime/platform.h"

#ifdef ROOTWALK_CAN_RUN
#include <elf.h>
#include <unistd.h>

#include "pipeline/guest.h"
#include "runtime/code/modules.h"
#include "runtime/stack/walk.h"
#endif

namespace rootwalk::pipeline {

// ---- Modules that compile, but must not be run here ----

namespace {

// These mean the same on every system. The table of library functions lacks them only because they
// call back into the program.
constexpr std::string_view also_portable[] = {"atexit", "bsearch", "exit", "qsort"};
// On every system but Windows, C++ throws exceptions and names functions by one standard.
constexpr std::string_view portable_prefixes[] = {"__cxa_", "__gxx_", "_Unwind_", "_Z"};

bool is_portable(const ir::Module& module, const ir::Global& function) {
  // Even `printf` differs there, where `%ld` reads 32 bits.
  if (ir::is_for_windows(module.triple)) return false;
  if (const auto use = passes::find_library_function(module, function)) {
    return use != passes::LibraryUse::SystemCall;
  }
  const auto starts_name = [&](std::string_view prefix) {
    return function.name.starts_with(prefix);
  };
  return std::ranges::count(also_portable, function.name) != 0 ||
         std::ranges::any_of(portable_prefixes, starts_name);
}

// A front end builds facts about its own system's C library into the code: the size of a `struct
// stat`, the value of `O_CREAT`, the width of a `long`. We compile every module for x86-64 Linux,
// where those may differ. The module's own code means the same here, and so does a call of `puts`
// or `sqrt`.
void require_portable(const ir::Module& module) {
  if (ir::is_for_x86_64_linux(module.triple)) return;
  for (const ir::Global& global : module.globals) {
    if (global.kind != ir::GlobalKind::Function || global.is_defined()) continue;
    const bool is_the_librarys =
        !global.name.starts_with("rw_") && dlsym(RTLD_DEFAULT, global.name.c_str()) != nullptr;
    if (!is_the_librarys || is_portable(module, global)) continue;
    fail_at(global.position,
            "unsupported: this module was made for '{}', whose @{} may not be the same as x86-64 "
            "Linux's; make it again with --target=x86_64-linux-gnu",
            module.triple, global.name);
  }
}

// A record doesn't give the types of its deopt values, so the runtime passes them all in integer
// registers to the function that it resumes in.
void require_integer_resume(const ir::Module& module, const ir::Function& function,
                            ir::ValueId call) {
  const std::span<const ir::ValueId> arguments = function.call_operands(call).arguments;
  if (arguments.empty() || !arguments[0].is_constant()) return;
  const ir::GlobalId resume = module.constants[arguments[0]].global;
  if (!resume || module.globals[resume].kind != ir::GlobalKind::Function) return;
  for (const ir::TypeId parameter : module.types[module.globals[resume].type].members) {
    if (module.types[parameter].is_scalar() && !module.types[parameter].is_floating()) continue;
    fail_at(function[call].position,
            "unsupported: deoptimizing to {}, which takes more than integers and pointers",
            ir::global_name(module, resume));
  }
}

void require_integer_resumes(const ir::Module& module) {
  const ir::GlobalId runtimes = module.find_global("__llvm_deoptimize");
  if (runtimes && module.globals[runtimes].is_defined()) return;
  for (const ir::Function& function : module.functions) {
    for (const ir::BlockId block : function.layout) {
      for (const ir::ValueId id : function.blocks[block].instructions) {
        const ir::GlobalId callee =
            function[id].is_call() ? ir::direct_callee(module, function, id) : ir::GlobalId{};
        if (!callee) continue;
        if (callee == runtimes || module.globals[callee].intrinsic == ir::Intrinsic::Deoptimize) {
          require_integer_resume(module, function, id);
        }
      }
    }
  }
}

}  // namespace

void require_runnable(const ir::Module& module) {
  require_portable(module);
  require_integer_resumes(module);
}

bool needs_linker(const ir::Module& module) {
  return std::ranges::any_of(module.globals, &ir::Global::is_thread_local);
}

// ---- Loading and running ----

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

}  // namespace

void Executable::add_input(const Work& work, emit::Image& image) {
  for_each_definition(work.result.module, [&](ir::FunctionId id, emit::SymbolId symbol) {
    image.symbols.add({.name = fmt::format("{}{}.{}", mark, inputs.size(), id.index),
                       .section = image.symbols[symbol].section,
                       .offset = image.symbols[symbol].offset});
  });
  inputs.push_back(&work);
}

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

std::string Executable::last_input() { throw cannot_run(); }

std::string Executable::obstacle() const { throw cannot_run(); }

void run_program(const Executable& /*executable*/, std::span<const std::string> /*arguments*/,
                 runtime::Options /*options*/, const Observer& /*observe*/, const Work* /*shown*/) {
  throw cannot_run();
}

void run_alone(const Executable& /*executable*/, std::span<const std::string> /*arguments*/,
               const runtime::Options& /*options*/) {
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

// In an executable, a program's own `malloc` or `opterr` is also the one that the C library uses.
// Here the library is loaded already, and would go on using its own. Any other function, such as a
// language's own `log`, is not called by the library, and so may share a name with one there.
void require_no_replacements(const Compilation& compilation) {
  for (const ir::GlobalId id : compilation.module.globals.ids()) {
    const ir::Global& global = compilation.module.globals[id];
    const emit::Symbol& symbol = compilation.image.symbols[emit::symbol_of(id)];
    const bool is_exported = global.is_defined() && symbol.binding != emit::Binding::Local &&
                             global.visibility != ir::Visibility::Hidden;
    if (!is_exported || global.linkage == ir::Linkage::WeakOdr) continue;
    const bool is_function = symbol.kind == emit::SymbolKind::Function;
    if (is_function && !is_allocator(symbol.name)) continue;
    void* const librarys = dlsym(RTLD_DEFAULT, symbol.name.c_str());
    if (!librarys || !(is_function || is_library_variable(librarys))) continue;
    fail_at(
        global.position,
        "unsupported: under 'run', the system's libraries would go on using their own {} and not "
        "this one; use 'build', or make this one internal",
        ir::global_name(compilation.module, id));
  }
}

// C code calls `main`, the constructors and the destructors, and expects to find its stack as it
// left it. A `tailcc` function takes its arguments off the stack as it returns.
void require_c_convention(const ir::Module& module, const emit::LoadedImage& image) {
  std::vector<void*> called = {image.find_function("main")};
  for (const auto* list : {&image.constructors(), &image.destructors()}) {
    for (const auto procedure : *list) called.push_back(reinterpret_cast<void*>(procedure));
  }
  for (const ir::GlobalId id : module.globals.ids()) {
    const ir::Global& global = module.globals[id];
    if (!global.is_defined() || global.convention != ir::CallingConvention::Tail) continue;
    if (std::ranges::count(called, image.address_of(emit::symbol_of(id))) == 0) continue;
    fail_at(global.position, "unsupported: {} is called from C, so it can't be 'tailcc'",
            ir::global_name(module, id));
  }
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

void require_runnable_host() {}

void run_program(const Work& work, std::span<const std::string> arguments, runtime::Options options,
                 const Observer& observe) {
  require_runnable(work.result.module);
  require_no_replacements(work.result);
  const emit::LoadedImage image(work.result.image, resolve);
  require_c_convention(work.result.module, image);
  const runtime::EntryPoints entry_points = entry_points_of(image);
  for (const auto destructor : image.destructors()) std::atexit(destructor);
  runtime::add_module({image.stack_maps(), for_the_runtime(image.functions()),
                       for_the_runtime(image.variables()), image.global_roots(),
                       image.barrier_note()});

  std::vector<SourceTerms::Start> starts;
  for_each_definition(work.result.module, [&](ir::FunctionId id, emit::SymbolId symbol) {
    starts.push_back(
        {reinterpret_cast<runtime::Address>(image.address_of(symbol)), &work.result, id});
  });
  const SourceTerms terms(std::move(starts), &work.result);
  speak_in(terms, observe, options.hooks);
  options.values = work.options.values;
  options.hooks.decode_stack_map = work.options.steps.decode_stack_map;
  options.hooks.update_roots = work.options.steps.update_roots;

  // This never returns, so the code stays loaded for whatever the program left to `atexit`.
  runtime::run_main(entry_points, arguments, std::move(options));
}

std::string Executable::last_input() { return filler_as_assembly(); }

std::string Executable::obstacle() const { return obstacle_to_hosting(bytes); }

void run_program(const Executable& executable, std::span<const std::string> arguments,
                 runtime::Options options, const Observer& observe, const Work* shown) {
  const Guest guest(executable.bytes);
  const SourceTerms terms(find_marks(executable, guest), shown ? &shown->result : nullptr);
  speak_in(terms, observe, options.hooks);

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
