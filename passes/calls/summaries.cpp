#include "passes/calls/summaries.h"

#include <algorithm>
#include <initializer_list>
#include <string_view>

#include "passes/basics/library_functions.h"

namespace rootwalk::passes {

using namespace ir;

namespace {

constexpr ArgumentSet no_argument = 0;
constexpr ArgumentSet first_argument = 1;
constexpr ArgumentSet every_argument = 0xFF;

constexpr Summary keeps_nothing{.is_known = true};
constexpr Summary allocates{.is_known = true, .allocates = true};
constexpr Summary returns_first{.is_known = true, .to_result = first_argument};
constexpr Summary copies{.is_known = true, .to_result = first_argument, .memory = MemoryFlow::Copy};

constexpr Summary computes_from(ArgumentSet arguments) {
  return {.is_known = true, .to_result = arguments, .is_invisible = true, .ignores_memory = true};
}

bool is_among(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::ranges::find(names, name) != names.end();
}

// An Objective-C runtime function may be called as an intrinsic, or by its own name.
constexpr std::string_view intrinsic_prefix = "llvm.objc.";
constexpr std::string_view runtime_prefix = "objc_";

// Reference counts and autorelease pools are the Objective-C runtime's own. A release is not here:
// it may run a destructor, which may do anything.
Summary of_reference_counting(std::string_view name) {
  if (is_among(name, {"retain", "autorelease", "retainAutorelease", "autoreleaseReturnValue",
                      "retainAutoreleaseReturnValue", "retainAutoreleasedReturnValue",
                      "autoreleasePoolPush"})) {
    return {.to_result = first_argument, .is_invisible = true};
  }
  return {};
}

Summary of_intrinsic(const Global& global) {
  using enum Intrinsic;
  switch (global.intrinsic) {
    case None:
    case Deoptimize: return {};
    case ObjectiveC:
      return of_reference_counting(std::string_view(global.name).substr(intrinsic_prefix.size()));
    case Memcpy:
    case Memmove: return copies;
    case LoadRelative: return {.is_known = true, .memory = MemoryFlow::Fetch};
    case Memset:
    case LifetimeStart:
    case LifetimeEnd:
    case InvariantStart:
    case InvariantEnd:
    case StackSave:
    case StackRestore:
    case Trap:
    case DebugTrap: return keeps_nothing;
    // These give a count, an offset or a truth value, from which no address can be had.
    case GetPointerOffset:
    case Ctlz:
    case Cttz:
    case Ctpop:
    case SCmp:
    case UCmp:
    case IsFpClass: return computes_from(no_argument);
    case GetPointerBase:
    case PtrMask:
    case Expect: return computes_from(first_argument);
    default: return computes_from(every_argument);
  }
}

Summary of_library_function(std::string_view name) {
  if (is_among(name, {"malloc", "calloc", "aligned_alloc"})) return allocates;
  if (is_among(name, {"memcpy", "memmove", "mempcpy", "strcpy", "strncpy", "stpcpy", "strcat",
                      "strncat"})) {
    return copies;
  }
  if (is_among(name, {"memset", "memchr", "memrchr", "strchr", "strrchr", "strstr", "strpbrk"})) {
    return returns_first;
  }
  if (is_among(name, {"abs", "labs", "llabs"})) return computes_from(first_argument);
  if (is_among(name, {"free", "memcmp", "bcmp", "strcmp", "strncmp", "strlen", "strnlen", "atoi",
                      "atol", "printf", "puts", "putchar"})) {
    return keeps_nothing;
  }
  return {};
}

Summary of_declaration(const Module& module, const Global& global) {
  const std::string_view name = global.name;
  if (name == "rw_alloc") {
    return {.is_known = true, .allocates = true, .collects = true, .is_invisible = true};
  }
  if (is_among(name, {"rw_collect", "rw_safepoint"})) {
    return {.is_known = true, .collects = true, .is_invisible = true};
  }
  if (name == "rw_add_root") return {.is_known = true, .adds_root = true, .is_invisible = true};
  if (is_among(name, {"rw_print_i64", "rw_print_f64"})) return computes_from(no_argument);

  if (const std::optional<LibraryUse> use = find_library_function(module, global)) {
    const bool is_hooked = use == LibraryUse::Hookable && registers_library_callbacks(module);
    return is_hooked ? Summary{} : of_library_function(name);
  }
  if (!name.starts_with(runtime_prefix)) return {};
  return of_reference_counting(name.substr(runtime_prefix.size()));
}

Summary of_global(const Module& module, const Global& global) {
  if (global.kind != GlobalKind::Function || global.is_defined()) return {};
  if (module.attribute_lists[global.attributes].function.has(Attribute::NoBuiltin)) return {};
  return global.intrinsic != Intrinsic::None ? of_intrinsic(global)
                                             : of_declaration(module, global);
}

// A program may declare `memcpy` with no parameters. Then the summary speaks of ones it hasn't got.
std::uint32_t arguments_needed(const Summary& summary) {
  if (summary.memory == MemoryFlow::Copy) return 2;
  return summary.memory == MemoryFlow::Fetch || summary.adds_root ? 1 : 0;
}

}  // namespace

Summaries::Summaries(const Module& module) : module_(module) {
  summaries_.reserve(module.globals.size());
  for (const Global& global : module.globals) summaries_.add(of_global(module, global));
}

Summary Summaries::of_call(const Function& function, ValueId call) const {
  const GlobalId callee = direct_callee(module_, function, call);
  const Call& info = function.call(call);
  if (!callee || info.signature != module_.globals[callee].type) return {};
  if (module_.attribute_lists[info.attributes].function.has(Attribute::NoBuiltin)) return {};
  if (is_patchable(module_, info)) return {};
  const Summary summary = summaries_[callee];
  return info.argument_count >= arguments_needed(summary) ? summary : Summary{};
}

bool is_patchable(const Module& module, const Call& call) {
  // Until the call is a statepoint, the number is an attribute.
  return call.patch_bytes != 0 ||
         module.attribute_lists[call.attributes].patch_bytes.value_or(0) != 0;
}

}  // namespace rootwalk::passes
