#include "passes/calls/signatures.h"

namespace rootwalk::passes {

using namespace ir;

namespace {

constexpr std::uint8_t first_argument = 1;
constexpr std::uint8_t every_argument = 0xFF;

constexpr Signature keeps_nothing{.is_known = true};
constexpr Signature returns_first{.is_known = true, .to_result = first_argument};
constexpr Signature copies{
    .is_known = true, .to_result = first_argument, .memory = MemoryFlow::Copy};

constexpr Signature computes_from(std::uint8_t arguments) {
  return {.is_known = true, .to_result = arguments, .is_invisible = true, .ignores_memory = true};
}

// Reference counts and autorelease pools are the Objective-C runtime's own. A release is not here:
// it may run a destructor, which may do anything.
Signature of_reference_counting(std::string_view name) {
  const auto is = [&](auto... names) { return ((name == names) || ...); };
  if (is("retain", "autorelease", "retainAutorelease", "autoreleaseReturnValue",
         "retainAutoreleaseReturnValue", "retainAutoreleasedReturnValue", "autoreleasePoolPush")) {
    return {.to_result = first_argument, .is_invisible = true};
  }
  return {};
}

Signature of_intrinsic(const Global& global) {
  using enum Intrinsic;
  switch (global.intrinsic) {
    case None:
    case Deoptimize: return {};
    case ObjectiveC:
      return of_reference_counting(std::string_view(global.name).substr(sizeof "llvm.objc"));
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
    case Trap: return keeps_nothing;
    // These give a count, an offset or a truth value, from which no address can be had.
    case GetPointerOffset:
    case Ctlz:
    case Cttz:
    case Ctpop:
    case SCmp:
    case UCmp:
    case IsFpClass: return computes_from(0);
    case GetPointerBase:
    case PtrMask:
    case Expect: return computes_from(first_argument);
    default: return computes_from(every_argument);
  }
}

Signature of_declaration(std::string_view name) {
  const auto is = [&](auto... names) { return ((name == names) || ...); };
  if (is("rw_alloc")) {
    return {.is_known = true, .allocates = true, .collects = true, .is_invisible = true};
  }
  if (is("rw_collect", "rw_safepoint")) {
    return {.is_known = true, .collects = true, .is_invisible = true};
  }
  if (is("rw_add_root")) return {.is_known = true, .adds_root = true, .is_invisible = true};
  if (is("rw_print_i64", "rw_print_f64")) return computes_from(0);

  if (is("malloc", "calloc", "aligned_alloc")) return {.is_known = true, .allocates = true};
  if (is("memcpy", "memmove", "mempcpy", "strcpy", "strncpy", "stpcpy", "strcat", "strncat")) {
    return copies;
  }
  if (is("memset", "memchr", "memrchr", "strchr", "strrchr", "strstr", "strpbrk")) {
    return returns_first;
  }
  if (is("abs", "labs", "llabs")) return computes_from(first_argument);
  if (is("free", "memcmp", "bcmp", "strcmp", "strncmp", "strlen", "strnlen", "atoi", "atol",
         "printf", "puts", "putchar")) {
    return keeps_nothing;
  }
  return name.starts_with("objc_") ? of_reference_counting(name.substr(sizeof "objc"))
                                   : Signature{};
}

Signature of_global(const Module& module, const Global& global) {
  if (global.kind != GlobalKind::Function || global.is_defined()) return {};
  if (module.attribute_lists[global.attributes].function.has(Attribute::NoBuiltin)) return {};
  return global.intrinsic != Intrinsic::None ? of_intrinsic(global) : of_declaration(global.name);
}

}  // namespace

Signatures::Signatures(const Module& module) : module_(module) {
  signatures_.reserve(module.globals.size());
  for (const Global& global : module.globals) signatures_.add(of_global(module, global));
}

Signature Signatures::of_call(const Function& function, ValueId call) const {
  const GlobalId callee = direct_callee(module_, function, call);
  const Call& info = function.call(call);
  if (!callee || info.signature != module_.globals[callee].type || info.patch_bytes != 0) return {};
  const AttributeList& attributes = module_.attribute_lists[info.attributes];
  if (attributes.function.has(Attribute::NoBuiltin) || attributes.patch_bytes.value_or(0) != 0) {
    return {};
  }
  const Signature signature = signatures_[callee];
  const std::uint32_t needed = signature.memory == MemoryFlow::Copy                           ? 2
                               : signature.memory == MemoryFlow::Fetch || signature.adds_root ? 1
                                                                                              : 0;
  return info.argument_count >= needed ? signature : Signature{};
}

}  // namespace rootwalk::passes
