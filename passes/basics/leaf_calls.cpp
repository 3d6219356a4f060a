#include "passes/basics/leaf_calls.h"

#include <algorithm>

namespace rootwalk::passes {

using namespace ir;

namespace {

bool is_runtime_leaf(std::string_view name) {
  return name == "rw_add_root" || name == "rw_remove_root" || name == "rw_set_value_format" ||
         name == "rw_catch" || name == "rw_patch_call" || name == "rw_remove_stack" ||
         name == "rw_remember" || name == "rw_audit_store";
}

// These call `printf`, so they are leaves just when that is one.
bool is_runtime_print(std::string_view name) {
  return name == "rw_print_i64" || name == "rw_print_f64";
}

bool fits(const Module& module, TypeId type, char letter) {
  const TypeKind kind = module.types[type].kind;
  switch (letter) {
    case 'v': return type == types::void_type;
    case 's': return type == types::i16;
    case 'i': return type == types::i32;
    case 'l': return type == types::i64;
    case 'n': return kind == TypeKind::Integer;
    case 'f': return type == types::f32;
    case 'd': return type == types::f64;
    case 'p': return kind == TypeKind::Pointer;
    default: return false;
  }
}

bool has_prototype(const Module& module, const Type& signature, std::string_view letters) {
  if (signature.variadic != letters.ends_with('.')) return false;
  if (signature.variadic) letters.remove_suffix(1);
  return fits(module, signature.element, letters[0]) &&
         std::ranges::equal(signature.members, letters.substr(1),
                            [&](TypeId type, char letter) { return fits(module, type, letter); });
}

}  // namespace

LeafCalls::LeafCalls(const Module& module)
    : module_(module), registers_callbacks_(registers_library_callbacks(module)) {
  kinds_.reserve(module.globals.size());
  for (const Global& global : module.globals) kinds_.add(classify_global(global));
}

CallKind LeafCalls::classify(const Function& function, ValueId call) const {
  const Call& info = function.call(call);
  if (info.is_statepoint) return CallKind::Statepoint;
  if (info.has_transition && can_block(module_, function, call)) return CallKind::Transition;
  const Attributes& attributes = module_.attribute_lists[info.attributes].function;
  if (attributes.has(Attribute::GcLeaf)) return CallKind::MarkedLeaf;

  const GlobalId callee = direct_callee(module_, function, call);
  if (!callee) return CallKind::Indirect;
  const CallKind kind = classify(callee);
  if (kind != CallKind::Library) return kind;
  if (module_.types[function[call].type].holds_references) return CallKind::External;
  return attributes.has(Attribute::NoBuiltin) ? CallKind::NoBuiltin : kind;
}

CallKind LeafCalls::classify(GlobalId callee) const {
  // A pass may declare functions while it holds this table.
  return callee.index < kinds_.size() ? kinds_[callee] : classify_global(module_.globals[callee]);
}

CallKind LeafCalls::classify_global(const Global& global) const {
  if (global.kind != GlobalKind::Function) return CallKind::Indirect;
  const Attributes& attributes = module_.attribute_lists[global.attributes].function;
  if (attributes.has(Attribute::GcLeaf)) return CallKind::MarkedLeaf;
  if (global.intrinsic == Intrinsic::Deoptimize) return CallKind::Deoptimize;
  if (global.intrinsic != Intrinsic::None) return CallKind::Intrinsic;
  // A name proves nothing about a function that the program defines, or that returns a reference:
  // a collected language may well call its allocator `malloc`.
  if (global.is_defined()) return CallKind::Defined;
  if (is_runtime_leaf(global.name)) return CallKind::RuntimeLeaf;
  if (is_runtime_print(global.name)) {
    return registers_callbacks_ ? CallKind::Callback : CallKind::RuntimeLeaf;
  }
  const TypeId result = module_.types[global.type].element;
  const std::optional<LibraryUse> use = find_library_function(module_, global);
  if (!use || module_.types[result].holds_references) return CallKind::External;
  if (attributes.has(Attribute::NoBuiltin)) return CallKind::NoBuiltin;
  // Any module may have made a FILE that calls the program, so a Stream is always suspect. Hardly
  // any program changes what `printf` does, so a Hookable is suspect only if this module might.
  const bool may_call_back =
      use == LibraryUse::Stream || (use == LibraryUse::Hookable && registers_callbacks_);
  return may_call_back ? CallKind::Callback : CallKind::Library;
}

std::string_view describe(CallKind kind) {
  switch (kind) {
    case CallKind::MarkedLeaf: return "it is marked \"gc-leaf-function\"";
    case CallKind::Intrinsic: return "it calls an intrinsic that never collects";
    case CallKind::Library: return "it calls a C library function that takes no callback";
    case CallKind::RuntimeLeaf: return "it calls a runtime function that never collects";
    case CallKind::Statepoint: return "it is written as a statepoint";
    case CallKind::Deoptimize: return "it hands the frame to the runtime";
    case CallKind::Indirect: return "its callee is not known, and may collect";
    case CallKind::Defined: return "its callee is not marked \"gc-leaf-function\"";
    case CallKind::External: return "its callee is defined elsewhere, and may collect";
    case CallKind::Callback: return "its callee may run a callback that the C library was given";
    case CallKind::NoBuiltin: return "`nobuiltin` says that its callee is not the C library's";
    case CallKind::Transition: return "it can block, and other threads may collect meanwhile";
  }
  return {};
}

std::optional<LibraryUse> find_library_function(const Module& module, const Global& global) {
  if (global.kind != GlobalKind::Function || global.is_defined()) return std::nullopt;
  const std::span<const LibraryFunction> known = library_functions();
  const auto found = std::ranges::lower_bound(known, global.name, {}, &LibraryFunction::name);
  const bool is_known = found != known.end() && found->name == global.name &&
                        has_prototype(module, module.types[global.type], found->prototype);
  return is_known ? std::optional(found->use) : std::nullopt;
}

bool registers_library_callbacks(const Module& module) {
  return std::ranges::any_of(module.globals, [](const Global& global) {
    return global.name == "fopencookie" || global.name.starts_with("register_printf_") ||
           global.name == "_ZSt15set_new_handlerPFvvE";
  });
}

namespace {

using enum LibraryUse;

// The prototypes are those of LLVM 22's TargetLibraryInfo.td or, for the few that it lacks, of
// glibc's headers. tests/safety/library_test.cpp checks each row against the one or the other.
// clang-format off
constexpr LibraryFunction functions[] = {
    {"_Exit", "vi"}, {"_IO_getc", "ip", Stream}, {"_IO_putc", "iip", Stream}, {"_ZdaPv", "vp"},
    {"_ZdaPvm", "vpl"}, {"_ZdlPv", "vp"}, {"_ZdlPvm", "vpl"}, {"_Znam", "pl", Hookable},
    {"_Znwm", "pl", Hookable}, {"__acos_finite", "dd"}, {"__acosf_finite", "ff"},
    {"__acosh_finite", "dd"}, {"__acoshf_finite", "ff"}, {"__asin_finite", "dd"},
    {"__asinf_finite", "ff"}, {"__assert_fail", "vppip"}, {"__atan2_finite", "ddd"},
    {"__atan2f_finite", "fff"}, {"__atanh_finite", "dd"}, {"__atanhf_finite", "ff"},
    {"__atomic_load", "vlppi"}, {"__atomic_store", "vlppi"}, {"__cosh_finite", "dd"},
    {"__coshf_finite", "ff"}, {"__ctype_b_loc", "p"}, {"__ctype_tolower_loc", "p"},
    {"__ctype_toupper_loc", "p"}, {"__cxa_guard_abort", "vp"}, {"__cxa_guard_acquire", "ip"},
    {"__cxa_guard_release", "vp"}, {"__errno_location", "p"}, {"__exp10_finite", "dd"},
    {"__exp10f_finite", "ff"}, {"__exp2_finite", "dd"}, {"__exp2f_finite", "ff"},
    {"__exp_finite", "dd"}, {"__expf_finite", "ff"}, {"__isoc99_scanf", "ip.", Hookable},
    {"__isoc99_sscanf", "ipp."}, {"__log10_finite", "dd"}, {"__log10f_finite", "ff"},
    {"__log2_finite", "dd"}, {"__log2f_finite", "ff"}, {"__log_finite", "dd"},
    {"__logf_finite", "ff"}, {"__memccpy_chk", "pppill"}, {"__memcpy_chk", "pppll"},
    {"__memmove_chk", "pppll"}, {"__mempcpy_chk", "pppll"}, {"__memset_chk", "ppill"},
    {"__pow_finite", "ddd"}, {"__powf_finite", "fff"}, {"__sinh_finite", "dd"},
    {"__sinhf_finite", "ff"}, {"__snprintf_chk", "iplilp.", Hookable},
    {"__sprintf_chk", "ipilp.", Hookable}, {"__sqrt_finite", "dd"}, {"__sqrtf_finite", "ff"},
    {"__stpcpy_chk", "pppl"}, {"__stpncpy_chk", "pppll"}, {"__strcat_chk", "pppl"},
    {"__strcpy_chk", "pppl"}, {"__strdup", "pp"}, {"__strlcat_chk", "lppll"},
    {"__strlcpy_chk", "lppll"}, {"__strlen_chk", "lpl"}, {"__strncat_chk", "pppll"},
    {"__strncpy_chk", "pppll"}, {"__strndup", "ppl"}, {"__strtok_r", "pppp"},
    {"__vsnprintf_chk", "iplilpp", Hookable}, {"__vsprintf_chk", "ipilpp", Hookable},
    {"abort", "v"}, {"abs", "ii"}, {"access", "ipi", SystemCall}, {"acos", "dd"}, {"acosf", "ff"},
    {"acosh", "dd"}, {"acoshf", "ff"}, {"aligned_alloc", "pll"}, {"asin", "dd"}, {"asinf", "ff"},
    {"asinh", "dd"}, {"asinhf", "ff"}, {"atan", "dd"}, {"atan2", "ddd"}, {"atan2f", "fff"},
    {"atanf", "ff"}, {"atanh", "dd"}, {"atanhf", "ff"}, {"atof", "dp"}, {"atoi", "ip"},
    {"atol", "lp"}, {"atoll", "lp"}, {"bcmp", "ippl"}, {"bcopy", "vppl"}, {"bzero", "vpl"},
    {"calloc", "pll"}, {"cbrt", "dd"}, {"cbrtf", "ff"}, {"ceil", "dd"}, {"ceilf", "ff"},
    {"chmod", "ipn", SystemCall}, {"chown", "ipnn", SystemCall}, {"clearerr", "vp"}, {"clock", "l"},
    {"clock_gettime", "iip", SystemCall}, {"close", "ii"}, {"closedir", "ip"}, {"copysign", "ddd"},
    {"copysignf", "fff"}, {"cos", "dd"}, {"cosf", "ff"}, {"cosh", "dd"}, {"coshf", "ff"},
    {"ctermid", "pp"}, {"erf", "dd"}, {"erfc", "dd"}, {"erfcf", "ff"}, {"erff", "ff"},
    {"execl", "ipp.", SystemCall}, {"execle", "ipp.", SystemCall}, {"execlp", "ipp.", SystemCall},
    {"execv", "ipp", SystemCall}, {"execve", "ippp", SystemCall}, {"execvp", "ipp", SystemCall},
    {"execvpe", "ippp", SystemCall}, {"exp", "dd"}, {"exp10", "dd"}, {"exp10f", "ff"},
    {"exp2", "dd"}, {"exp2f", "ff"}, {"expf", "ff"}, {"expm1", "dd"}, {"expm1f", "ff"},
    {"fabs", "dd"}, {"fabsf", "ff"}, {"fclose", "ip", Stream}, {"fdim", "ddd"}, {"fdimf", "fff"},
    {"fdopen", "pip"}, {"feof", "ip"}, {"ferror", "ip"}, {"fflush", "ip", Stream}, {"ffs", "ii"},
    {"ffsl", "il"}, {"ffsll", "il"}, {"fgetc", "ip", Stream}, {"fgetc_unlocked", "ip", Stream},
    {"fgetpos", "ipp", Stream}, {"fgets", "ppip", Stream}, {"fgets_unlocked", "ppip", Stream},
    {"fileno", "ip"}, {"flockfile", "vp"}, {"floor", "dd"}, {"floorf", "ff"}, {"fma", "dddd"},
    {"fmaf", "ffff"}, {"fmax", "ddd"}, {"fmaxf", "fff"}, {"fmaximum_num", "ddd"},
    {"fmaximum_numf", "fff"}, {"fmin", "ddd"}, {"fminf", "fff"}, {"fminimum_num", "ddd"},
    {"fminimum_numf", "fff"}, {"fmod", "ddd"}, {"fmodf", "fff"}, {"fopen", "ppp"},
    {"fopen64", "ppp"}, {"fprintf", "ipp.", Stream}, {"fputc", "iip", Stream},
    {"fputc_unlocked", "iip", Stream}, {"fputs", "ipp", Stream}, {"fputs_unlocked", "ipp", Stream},
    {"fread", "lpllp", Stream}, {"fread_unlocked", "lpllp", Stream}, {"free", "vp"},
    {"frexp", "ddp"}, {"frexpf", "ffp"}, {"fscanf", "ipp.", Stream}, {"fseek", "ipli", Stream},
    {"fseeko", "ipni", Stream}, {"fseeko64", "ipli", Stream}, {"fsetpos", "ipp", Stream},
    {"fstat", "iip", SystemCall}, {"fstat64", "iip", SystemCall}, {"fstatvfs", "iip", SystemCall},
    {"fstatvfs64", "iip", SystemCall}, {"ftell", "lp", Stream}, {"ftello", "np", Stream},
    {"ftello64", "lp", Stream}, {"ftrylockfile", "ip"}, {"funlockfile", "vp"},
    {"fwrite", "lpllp", Stream}, {"fwrite_unlocked", "lpllp", Stream}, {"getc", "ip", Stream},
    {"getc_unlocked", "ip", Stream}, {"getchar", "i", Hookable},
    {"getchar_unlocked", "i", Hookable}, {"getenv", "pp"}, {"getitimer", "iip", SystemCall},
    {"getlogin_r", "ipl"}, {"getpwnam", "pp"}, {"gets", "pp", Hookable},
    {"gettimeofday", "ipp", SystemCall}, {"htonl", "ii"}, {"htons", "ss"}, {"hypot", "ddd"},
    {"hypotf", "fff"}, {"ilogb", "id"}, {"ilogbf", "if"}, {"isalnum", "ii"}, {"isalpha", "ii"},
    {"isascii", "ii"}, {"iscntrl", "ii"}, {"isdigit", "ii"}, {"isgraph", "ii"}, {"islower", "ii"},
    {"isprint", "ii"}, {"ispunct", "ii"}, {"isspace", "ii"}, {"isupper", "ii"}, {"isxdigit", "ii"},
    {"labs", "ll"}, {"lchown", "ipnn", SystemCall}, {"ldexp", "ddi"}, {"ldexpf", "ffi"},
    {"lgamma", "dd"}, {"lgammaf", "ff"}, {"llabs", "ll"}, {"llrint", "ld"}, {"llrintf", "lf"},
    {"llround", "ld"}, {"llroundf", "lf"}, {"log", "dd"}, {"log10", "dd"}, {"log10f", "ff"},
    {"log1p", "dd"}, {"log1pf", "ff"}, {"log2", "dd"}, {"log2f", "ff"}, {"logb", "dd"},
    {"logbf", "ff"}, {"logf", "ff"}, {"lrint", "ld"}, {"lrintf", "lf"}, {"lround", "ld"},
    {"lroundf", "lf"}, {"lstat", "ipp", SystemCall}, {"lstat64", "ipp", SystemCall},
    {"malloc", "pl"}, {"memalign", "pll"}, {"memccpy", "pppil"}, {"memchr", "ppil"},
    {"memcmp", "ippl"}, {"memcpy", "pppl"}, {"memmove", "pppl"}, {"mempcpy", "pppl"},
    {"memrchr", "ppil"}, {"memset", "ppil"}, {"mkdir", "ipn", SystemCall}, {"mktime", "np"},
    {"modf", "ddp"}, {"modff", "ffp"}, {"nan", "dp"}, {"nanf", "fp"}, {"nearbyint", "dd"},
    {"nearbyintf", "ff"}, {"nextafter", "ddd"}, {"nextafterf", "fff"}, {"ntohl", "ii"},
    {"ntohs", "ss"}, {"open", "ipi.", SystemCall}, {"open64", "ipi.", SystemCall},
    {"opendir", "pp"}, {"pclose", "ip", Stream}, {"perror", "vp", Hookable}, {"popen", "ppp"},
    {"posix_memalign", "ipll"}, {"pow", "ddd"}, {"powf", "fff"}, {"pread", "lipln", SystemCall},
    {"printf", "ip.", Hookable}, {"putc", "iip", Stream}, {"putc_unlocked", "iip", Stream},
    {"putchar", "ii", Hookable}, {"putchar_unlocked", "ii", Hookable}, {"puts", "ip", Hookable},
    {"pvalloc", "pl"}, {"pwrite", "lipln", SystemCall}, {"rand", "i"}, {"read", "lipl", SystemCall},
    {"readlink", "lppl", SystemCall}, {"realloc", "ppl"}, {"reallocarray", "ppll"},
    {"realpath", "ppp"}, {"remainder", "ddd"}, {"remainderf", "fff"}, {"remove", "ip"},
    {"remquo", "dddp"}, {"remquof", "fffp"}, {"rename", "ipp"}, {"rewind", "vp", Stream},
    {"rint", "dd"}, {"rintf", "ff"}, {"rmdir", "ip", SystemCall}, {"round", "dd"},
    {"roundeven", "dd"}, {"roundevenf", "ff"}, {"roundf", "ff"}, {"scalbln", "ddl"},
    {"scalblnf", "ffl"}, {"scalbn", "ddi"}, {"scalbnf", "ffi"}, {"scanf", "ip.", Hookable},
    {"setbuf", "vpp", Stream}, {"setitimer", "iipp", SystemCall}, {"setvbuf", "ippil", Stream},
    {"sin", "dd"}, {"sincos", "vdpp"}, {"sincosf", "vfpp"}, {"sinf", "ff"}, {"sinh", "dd"},
    {"sinhf", "ff"}, {"snprintf", "iplp.", Hookable}, {"sprintf", "ipp.", Hookable}, {"sqrt", "dd"},
    {"sqrtf", "ff"}, {"srand", "vi"}, {"sscanf", "ipp."}, {"stat", "ipp", SystemCall},
    {"stat64", "ipp", SystemCall}, {"statvfs", "ipp", SystemCall}, {"statvfs64", "ipp", SystemCall},
    {"stpcpy", "ppp"}, {"stpncpy", "pppl"}, {"strcasecmp", "ipp"}, {"strcat", "ppp"},
    {"strchr", "ppi"}, {"strcmp", "ipp"}, {"strcoll", "ipp"}, {"strcpy", "ppp"}, {"strcspn", "lpp"},
    {"strdup", "pp"}, {"strerror", "pi"}, {"strlcat", "lppl"}, {"strlcpy", "lppl"},
    {"strlen", "lp"}, {"strncasecmp", "ippl"}, {"strncat", "pppl"}, {"strncmp", "ippl"},
    {"strncpy", "pppl"}, {"strndup", "ppl"}, {"strnlen", "lpl"}, {"strpbrk", "ppp"},
    {"strrchr", "ppi"}, {"strspn", "lpp"}, {"strstr", "ppp"}, {"strtod", "dpp"}, {"strtof", "fpp"},
    {"strtok", "ppp"}, {"strtok_r", "pppp"}, {"strtol", "lppi"}, {"strtoll", "lppi"},
    {"strtoul", "lppi"}, {"strtoull", "lppi"}, {"strxfrm", "lppl"}, {"system", "ip"}, {"tan", "dd"},
    {"tanf", "ff"}, {"tanh", "dd"}, {"tanhf", "ff"}, {"tgamma", "dd"}, {"tgammaf", "ff"},
    {"time", "lp"}, {"times", "np", SystemCall}, {"tmpfile", "p"}, {"tmpfile64", "p"},
    {"toascii", "ii"}, {"tolower", "ii"}, {"toupper", "ii"}, {"trunc", "dd"}, {"truncf", "ff"},
    {"uname", "ip", SystemCall}, {"ungetc", "iip", Stream}, {"unlink", "ip", SystemCall},
    {"unsetenv", "ip"}, {"utime", "ipp", SystemCall}, {"utimes", "ipp", SystemCall},
    {"valloc", "pl"}, {"vfprintf", "ippp", Stream}, {"vfscanf", "ippp", Stream},
    {"vprintf", "ipp", Hookable}, {"vscanf", "ipp", Hookable}, {"vsnprintf", "iplpp", Hookable},
    {"vsprintf", "ippp", Hookable}, {"vsscanf", "ippp"}, {"wcslen", "lp"},
    {"write", "lipl", SystemCall},
};
// clang-format on

static_assert(std::ranges::is_sorted(functions, {}, &LibraryFunction::name));

}  // namespace

std::span<const LibraryFunction> library_functions() { return functions; }

}  // namespace rootwalk::passes
