#include "passes/calls/summaries.h"

#include <algorithm>
#include <initializer_list>
#include <string_view>
#include <vector>

#include "passes/basics/leaf_calls.h"

namespace rootwalk::passes {

using namespace ir;

namespace {

constexpr ArgumentSet no_argument = 0;
constexpr ArgumentSet first_argument = 1;
constexpr ArgumentSet second_argument = 2;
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

// These change only reference counts and autorelease pools, which the program's own loads never
// see. A release is not among them: it may run a destructor, which may do anything.
Summary of_reference_counting(std::string_view name) {
  if (is_among(name, {"retain", "autorelease", "retainAutorelease", "autoreleaseReturnValue",
                      "retainAutoreleaseReturnValue", "retainAutoreleasedReturnValue",
                      "autoreleasePoolPush"})) {
    return {.to_result = first_argument, .is_invisible = true};
  }
  return {};
}

// A summary must allow for every way that bits can travel, so `8 - %p` counts as made from %p.
ArgumentSet arguments_in_result(PointerRule rule) {
  if (rule.how == FlowKind::Arithmetic) return every_argument;
  switch (rule.carriers) {
    case Carriers::None: return no_argument;
    case Carriers::First: return first_argument;
    case Carriers::FirstTwo: return first_argument | second_argument;
    case Carriers::AllButFirst: return every_argument & ~first_argument;
    case Carriers::All: return every_argument;
  }
  return every_argument;
}

// An intrinsic's summary follows from its row in ir/intrinsic.cpp.
Summary of_intrinsic(const Global& global) {
  if (global.intrinsic == Intrinsic::ObjectiveC) {
    return of_reference_counting(std::string_view(global.name).substr(intrinsic_prefix.size()));
  }
  const IntrinsicInfo& row = info(global.intrinsic);
  const ArgumentSet to_result = arguments_in_result(row.pointers);
  switch (row.memory) {
    case IntrinsicMemory::None: return computes_from(to_result);
    case IntrinsicMemory::Copies:
      return {.is_known = true, .to_result = to_result, .memory = MemoryFlow::Copy};
    case IntrinsicMemory::Fetches:
      return {.is_known = true, .to_result = to_result, .memory = MemoryFlow::Fetch};
    case IntrinsicMemory::Unseen:
    case IntrinsicMemory::Fills:
    case IntrinsicMemory::MarksWritten:
    case IntrinsicMemory::MarksRead: return {.is_known = true, .to_result = to_result};
    case IntrinsicMemory::Unknown: break;
  }
  return {};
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
  if (name == "rw_remove_root") return {.is_known = true, .is_invisible = true};
  if (is_among(name, {"rw_update_roots", "rw_update_all_roots"})) return {.collects = true};
  if (is_among(name, {"rw_print_i64", "rw_print_f64"})) {
    // They call `printf`, and so run the program's code whenever that does.
    return registers_library_callbacks(module) ? Summary{} : computes_from(no_argument);
  }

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

// How many arguments a summary mentions. A program is free to declare `rw_add_root` with none, and
// then the summary can't be applied to its calls.
std::uint32_t arguments_needed(const Summary& summary) {
  if (summary.memory == MemoryFlow::Copy) return 2;
  return summary.memory == MemoryFlow::Fetch || summary.adds_root ? 1 : 0;
}

struct KernelCall {
  std::string_view name;
  std::size_t parameter_count;  // This tells the library's `send` from a language's own.
  KernelUse use;
};

// All but the plain system calls that passes/basics/leaf_calls.cpp lists. Given a large buffer,
// `fread` and `fwrite` pass it straight on.
// clang-format off
constexpr KernelCall kernel_calls[] = {
    {"fread", 4, {1}}, {"fread_unlocked", 4, {1}}, {"fwrite", 4, {1}}, {"fwrite_unlocked", 4, {1}},
    {"send", 4, {1}}, {"sendto", 6, {1}}, {"recv", 4, {1}}, {"recvfrom", 6, {1}},
    {"pread64", 4, {1}}, {"pwrite64", 4, {1}}, {"getrandom", 3, {1}}, {"getcwd", 2, {1}},
    {"poll", 3, {1}}, {"pipe", 1, {1}}, {"ioctl", 2, {1}}, {"syscall", 1, {1}},
    {"readv", 3, {2}}, {"writev", 3, {2}}, {"preadv", 4, {2}}, {"pwritev", 4, {2}},
    {"preadv64", 4, {2}}, {"pwritev64", 4, {2}}, {"preadv2", 5, {2}}, {"pwritev2", 5, {2}},
    {"execv", 2, {2}}, {"execve", 3, {2}}, {"execvp", 2, {2}}, {"execvpe", 3, {2}},
    {"sendmsg", 3, {3}}, {"recvmsg", 3, {3}}, {"sendmmsg", 4, {3}}, {"recvmmsg", 5, {3}},
    {"setbuf", 2, {1, true}}, {"setbuffer", 3, {1, true}}, {"setvbuf", 4, {1, true}},
};
// clang-format on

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

KernelUse kernel_use(const Module& module, GlobalId callee) {
  if (!callee || module.globals[callee].is_defined()) return {};
  const Global& global = module.globals[callee];
  const std::vector<TypeId>& parameters = module.types[global.type].members;
  const auto is_reference = [&](TypeId type) { return module.types[type].holds_references; };
  for (const KernelCall& known : kernel_calls) {
    if (known.name == global.name && known.parameter_count == parameters.size() &&
        std::ranges::none_of(parameters, is_reference)) {
      return known.use;
    }
  }
  return {find_library_function(module, global) == LibraryUse::SystemCall ? 1 : 0};
}

bool is_patchable(const Module& module, const Call& call) {
  // Until the call is a statepoint, the number is an attribute.
  return call.patch_bytes != 0 ||
         module.attribute_lists[call.attributes].patch_bytes.value_or(0) != 0;
}

}  // namespace rootwalk::passes
