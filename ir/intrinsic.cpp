#include "ir/intrinsic.h"

namespace rootwalk::ir {
namespace {

struct Entry {
  std::string_view name;  // Between `llvm.` and the suffixes that spell its types.
  Intrinsic intrinsic;
  std::string_view shapes;
  std::string_view c_function = name;
};

using enum Intrinsic;

// clang-format off
constexpr Entry entries[] = {
    {"experimental.gc.get.pointer.base", GetPointerBase, "PP"},
    {"experimental.gc.get.pointer.offset", GetPointerOffset, "ip"},
    {"experimental.deoptimize", Deoptimize, "**"},

    {"memcpy", Memcpy, "vppik"}, {"memmove", Memmove, "vppik"}, {"memset", Memset, "vp8ik"},

    {"lifetime.start", LifetimeStart, "vp|vkp"}, {"lifetime.end", LifetimeEnd, "vp|vkp"},
    {"invariant.start", InvariantStart, "pkp"}, {"invariant.end", InvariantEnd, "vpkp"},
    {"assume", Assume, "v1"}, {"expect", Expect, "III|III*"},
    {"donothing", Marker, "v"}, {"sideeffect", Marker, "v"}, {"prefetch", Marker, "vpkkk"},
    {"fake.use", Marker, "v*"}, {"var.annotation", Marker, "v*"}, {"pseudoprobe", Marker, "v*"},

    {"abs", Abs, "IIk"}, {"smin", SMin, "III"}, {"smax", SMax, "III"},
    {"umin", UMin, "III"}, {"umax", UMax, "III"}, {"scmp", SCmp, "JII"}, {"ucmp", UCmp, "JII"},
    {"ctlz", Ctlz, "IIk"}, {"cttz", Cttz, "IIk"}, {"ctpop", Ctpop, "II"},
    {"bswap", Bswap, "II"}, {"bitreverse", BitReverse, "II"},
    {"fshl", Fshl, "IIII"}, {"fshr", Fshr, "IIII"},
    {"sadd.sat", SAddSat, "III"}, {"uadd.sat", UAddSat, "III"},
    {"ssub.sat", SSubSat, "III"}, {"usub.sat", USubSat, "III"},
    {"sadd.with.overflow", SAddOverflow, "OII"}, {"uadd.with.overflow", UAddOverflow, "OII"},
    {"ssub.with.overflow", SSubOverflow, "OII"}, {"usub.with.overflow", USubOverflow, "OII"},
    {"smul.with.overflow", SMulOverflow, "OII"}, {"umul.with.overflow", UMulOverflow, "OII"},

    {"sqrt", Sqrt, "FF"}, {"fabs", Fabs, "FF"}, {"copysign", CopySign, "FFF"},
    {"fmuladd", FMulAdd, "FFFF"}, {"is.fpclass", IsFpClass, "MFk"},

    {"floor", MathLibrary, "FF"}, {"ceil", MathLibrary, "FF"}, {"trunc", MathLibrary, "FF"},
    {"round", MathLibrary, "FF"}, {"roundeven", MathLibrary, "FF"},
    {"rint", MathLibrary, "FF"}, {"nearbyint", MathLibrary, "FF"},
    {"sin", MathLibrary, "FF"}, {"cos", MathLibrary, "FF"}, {"tan", MathLibrary, "FF"},
    {"asin", MathLibrary, "FF"}, {"acos", MathLibrary, "FF"}, {"atan", MathLibrary, "FF"},
    {"sinh", MathLibrary, "FF"}, {"cosh", MathLibrary, "FF"}, {"tanh", MathLibrary, "FF"},
    {"exp", MathLibrary, "FF"}, {"exp2", MathLibrary, "FF"}, {"exp10", MathLibrary, "FF"},
    {"log", MathLibrary, "FF"}, {"log2", MathLibrary, "FF"}, {"log10", MathLibrary, "FF"},
    {"pow", MathLibrary, "FFF"}, {"atan2", MathLibrary, "FFF"}, {"fma", MathLibrary, "FFFF"},
    {"minnum", MathLibrary, "FFF", "fmin"}, {"maxnum", MathLibrary, "FFF", "fmax"},
    {"ldexp", MathLibrary, "FFW"}, {"lround", MathLibrary, "WF"}, {"llround", MathLibrary, "WF"},
    {"lrint", MathLibrary, "WF"}, {"llrint", MathLibrary, "WF"},

    {"vector.reduce.add", ReduceAdd, "eV"}, {"vector.reduce.mul", ReduceMul, "eV"},
    {"vector.reduce.and", ReduceAnd, "eV"}, {"vector.reduce.or", ReduceOr, "eV"},
    {"vector.reduce.xor", ReduceXor, "eV"},
    {"vector.reduce.smin", ReduceSMin, "eV"}, {"vector.reduce.smax", ReduceSMax, "eV"},
    {"vector.reduce.umin", ReduceUMin, "eV"}, {"vector.reduce.umax", ReduceUMax, "eV"},
    {"vector.reduce.fadd", ReduceFAdd, "ffV"}, {"vector.reduce.fmul", ReduceFMul, "ffV"},
    {"vector.reduce.fmin", ReduceFMin, "fV"}, {"vector.reduce.fmax", ReduceFMax, "fV"},

    {"objc.clang.arc", Marker, "v*"}, {"objc", ObjectiveC, "**"},
    {"ptrmask", PtrMask, "PPJ"}, {"load.relative", LoadRelative, "ppi"},
    {"stacksave", StackSave, "p"}, {"stackrestore", StackRestore, "vp"},
    {"trap", Trap, "v"}, {"debugtrap", DebugTrap, "v"}, {"ubsantrap", Trap, "vk"},
};
// clang-format on

const Entry* find_entry(std::string_view name) {
  constexpr std::string_view prefix = "llvm.";
  if (!name.starts_with(prefix)) return nullptr;
  name.remove_prefix(prefix.size());
  for (const Entry& entry : entries) {
    if (!name.starts_with(entry.name)) continue;
    const std::string_view rest = name.substr(entry.name.size());
    if (rest.starts_with(".element.")) return nullptr;  // The element-atomic forms.
    if (rest.empty() || rest.front() == '.') return &entry;
  }
  return nullptr;
}

}  // namespace

std::optional<Intrinsic> find_intrinsic(std::string_view name) {
  const Entry* entry = find_entry(name);
  return entry ? std::optional(entry->intrinsic) : std::nullopt;
}

std::string_view math_function(std::string_view name) { return find_entry(name)->c_function; }

std::string_view intrinsic_shapes(std::string_view name) { return find_entry(name)->shapes; }

}  // namespace rootwalk::ir
