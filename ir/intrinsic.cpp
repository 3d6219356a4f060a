// The table of intrinsics. To add one, add its enumerator to ir/intrinsic.h; the compiler then asks
// for its row here. A new marker or C math function needs only a line in `other_names`.
#include "ir/intrinsic.h"

namespace rootwalk::ir {
namespace {

using enum Intrinsic;

constexpr std::optional<IntrinsicInfo> intrinsic_row(Intrinsic intrinsic) {
  using Row = IntrinsicInfo;
  using Kind = IntrinsicKind;
  using Memory = IntrinsicMemory;
  using Text = std::string_view;
  constexpr PointerRule scrambled{FlowKind::Scrambled, Carriers::All};
  constexpr PointerRule from_any{FlowKind::Arithmetic, Carriers::All};
  constexpr PointerRule from_first{FlowKind::Arithmetic, Carriers::First};
  constexpr PointerRule from_two{FlowKind::Arithmetic, Carriers::FirstTwo};
  const auto lane_wise = [](Text name, Text shapes, PointerRule pointers) {
    return Row{name, shapes, Kind::LaneWise, Memory::None, pointers};
  };
  const auto with_overflow = [](Text name, Text shapes, PointerRule pointers) {
    return Row{name, shapes, Kind::WithOverflow, Memory::None, pointers};
  };
  const auto reduction = [](Text name, Text shapes, PointerRule pointers) {
    return Row{name, shapes, Kind::Reduction, Memory::None, pointers};
  };
  const auto marker = [](Text name, Text shapes, Memory memory, PointerRule pointers) {
    return Row{name, shapes, Kind::Marker, memory, pointers};
  };
  const auto special = [](Text name, Text shapes, Memory memory, PointerRule pointers) {
    return Row{name, shapes, Kind::Special, memory, pointers};
  };

  // clang-format off
  switch (intrinsic) {
    case None:       return Row{"",     "",   Kind::Call, Memory::Unknown, new_pointer};
    case ObjectiveC: return Row{"objc", "**", Kind::Call, Memory::Unknown, new_pointer};
    case Deoptimize:
      return Row{"experimental.deoptimize", "**", Kind::Call, Memory::Unknown, new_pointer};
    case GetPointerBase:
      return Row{"experimental.gc.get.pointer.base", "PP", Kind::BaseQuery, Memory::None,
                 {FlowKind::Base, Carriers::First}};
    case GetPointerOffset:
      return Row{"experimental.gc.get.pointer.offset", "ip", Kind::BaseQuery, Memory::None,
                 no_pointer};

    case GcRoot:  return special("gcroot",  "vpp",  Memory::Unknown, no_pointer);
    case GcRead:  return special("gcread",  "ppp",  Memory::Unknown, new_pointer);
    case GcWrite: return special("gcwrite", "vppp", Memory::Unknown, no_pointer);

    case StackMap:
      return Row{"experimental.stackmap", "vkk*", Kind::Call, Memory::Unknown, no_pointer};
    case PatchPoint:
      return Row{"experimental.patchpoint", "*kkpk*", Kind::Call, Memory::Unknown, new_pointer};

    case VaStart: return special("va_start", "vp",  Memory::Unknown, no_pointer);
    case VaCopy:  return special("va_copy",  "vpp", Memory::Unknown, no_pointer);
    case VaEnd:   return marker("va_end",    "vp",  Memory::None,    no_pointer);

    case Memcpy:  return Row{"memcpy",  "vppik", Kind::Memory, Memory::Copies, no_pointer};
    case Memmove: return Row{"memmove", "vppik", Kind::Memory, Memory::Copies, no_pointer};
    case Memset:  return Row{"memset",  "vp8ik", Kind::Memory, Memory::Fills,  no_pointer};

    case LifetimeStart: return marker("lifetime.start", "vp|vkp", Memory::MarksWritten, no_pointer);
    case LifetimeEnd:   return marker("lifetime.end",   "vp|vkp", Memory::MarksWritten, no_pointer);
    case InvariantStart: return marker("invariant.start", "pkp",  Memory::MarksRead, new_pointer);
    case InvariantEnd:   return marker("invariant.end",   "vpkp", Memory::MarksRead, no_pointer);
    case Assume:         return marker("assume",          "v1",   Memory::None,      no_pointer);
    case Marker:         return marker("",                "",     Memory::None,      no_pointer);

    case Abs:        return lane_wise("abs",        "IIk",  from_first);
    case SMin:       return lane_wise("smin",       "III",  from_any);
    case SMax:       return lane_wise("smax",       "III",  from_any);
    case UMin:       return lane_wise("umin",       "III",  from_any);
    case UMax:       return lane_wise("umax",       "III",  from_any);
    case SCmp:       return lane_wise("scmp",       "JII",  no_pointer);
    case UCmp:       return lane_wise("ucmp",       "JII",  no_pointer);
    case Ctlz:       return lane_wise("ctlz",       "IIk",  no_pointer);
    case Cttz:       return lane_wise("cttz",       "IIk",  no_pointer);
    case Ctpop:      return lane_wise("ctpop",      "II",   no_pointer);
    case Bswap:      return lane_wise("bswap",      "II",   from_first);
    case BitReverse: return lane_wise("bitreverse", "II",   from_first);
    case Fshl:       return lane_wise("fshl",       "IIII", from_two);
    case Fshr:       return lane_wise("fshr",       "IIII", from_two);
    case SAddSat:    return lane_wise("sadd.sat",   "III",  from_any);
    case UAddSat:    return lane_wise("uadd.sat",   "III",  from_any);
    case SSubSat:    return lane_wise("ssub.sat",   "III",  from_first);
    case USubSat:    return lane_wise("usub.sat",   "III",  from_first);
    case Sqrt:       return lane_wise("sqrt",       "FF",   scrambled);
    case Fabs:       return lane_wise("fabs",       "FF",   scrambled);
    case CopySign:   return lane_wise("copysign",   "FFF",  scrambled);
    case FMulAdd:    return lane_wise("fmuladd",    "FFFF", scrambled);
    case IsFpClass:  return lane_wise("is.fpclass", "MFk",  no_pointer);
    case Powi:       return lane_wise("powi",       "FFi",  scrambled);
    case PtrMask:    return lane_wise("ptrmask",    "PPJ",  {FlowKind::Offset, Carriers::First});

    case MathLibrary: return Row{"", "", Kind::MathLibrary, Memory::None, scrambled};

    case SAddOverflow: return with_overflow("sadd.with.overflow", "OII", from_any);
    case UAddOverflow: return with_overflow("uadd.with.overflow", "OII", from_any);
    case SSubOverflow: return with_overflow("ssub.with.overflow", "OII", from_first);
    case USubOverflow: return with_overflow("usub.with.overflow", "OII", from_first);
    case SMulOverflow: return with_overflow("smul.with.overflow", "OII", scrambled);
    case UMulOverflow: return with_overflow("umul.with.overflow", "OII", scrambled);

    case ReduceAdd:  return reduction("vector.reduce.add",  "eV",  from_first);
    case ReduceMul:  return reduction("vector.reduce.mul",  "eV",  scrambled);
    case ReduceAnd:  return reduction("vector.reduce.and",  "eV",  from_first);
    case ReduceOr:   return reduction("vector.reduce.or",   "eV",  from_first);
    case ReduceXor:  return reduction("vector.reduce.xor",  "eV",  from_first);
    case ReduceSMin: return reduction("vector.reduce.smin", "eV",  from_first);
    case ReduceSMax: return reduction("vector.reduce.smax", "eV",  from_first);
    case ReduceUMin: return reduction("vector.reduce.umin", "eV",  from_first);
    case ReduceUMax: return reduction("vector.reduce.umax", "eV",  from_first);
    case ReduceFAdd: return reduction("vector.reduce.fadd", "ffV", scrambled);
    case ReduceFMul: return reduction("vector.reduce.fmul", "ffV", scrambled);
    case ReduceFMin: return reduction("vector.reduce.fmin", "fV",  scrambled);
    case ReduceFMax: return reduction("vector.reduce.fmax", "fV",  scrambled);

    case Expect:
      return special("expect", "III|III*", Memory::None, {FlowKind::Same, Carriers::First});
    case LoadRelative: return special("load.relative", "ppi", Memory::Fetches, new_pointer);
    case StackSave:    return special("stacksave",     "p",   Memory::Unseen,  new_pointer);
    case StackRestore: return special("stackrestore",  "vp",  Memory::Unseen,  no_pointer);
    case Trap:         return special("trap",          "v",   Memory::Unseen,  no_pointer);
    case DebugTrap:    return special("debugtrap",     "v",   Memory::Unseen,  no_pointer);
    case Pause:        return special("x86.sse2.pause", "v",  Memory::Unseen,  no_pointer);
    case ThreadLocalAddress:
      return special("threadlocal.address", "PP", Memory::None, {FlowKind::Same, Carriers::First});
    case FrameAddress:  return special("frameaddress",  "pk", Memory::Unseen, new_pointer);
    case ReturnAddress: return special("returnaddress", "pk", Memory::Unseen, new_pointer);
    case AddressOfReturnAddress:
      return special("addressofreturnaddress", "p", Memory::Unseen, new_pointer);
    case Frexp:        return special("frexp",                  "XF",  Memory::None, scrambled);
    case TypeIdFor:    return special("eh.typeid.for",          "ip",  Memory::None, no_pointer);
    case CttzElements: return special("experimental.cttz.elts", "iIk", Memory::None, no_pointer);
  }
  // clang-format on
  return std::nullopt;
}

constexpr EnumTable<intrinsic_row> intrinsics;

struct OtherName {
  std::string_view name;
  Intrinsic intrinsic;
  std::string_view shapes;
  std::string_view c_function = name;
};

// The names that share an enumerator, because no stage needs to tell them apart.
// clang-format off
constexpr OtherName other_names[] = {
    {"donothing", Marker, "v"}, {"sideeffect", Marker, "v"}, {"prefetch", Marker, "vpkkk"},
    {"fake.use", Marker, "v*"}, {"var.annotation", Marker, "v*"}, {"pseudoprobe", Marker, "v*"},
    {"objc.clang.arc", Marker, "v*"},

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

    {"ubsantrap", Trap, "vk"},
};
// clang-format on

constexpr std::string_view name_prefix = "llvm.";

std::optional<OtherName> find_spelling(std::string_view name) {
  if (!name.starts_with(name_prefix)) return std::nullopt;
  name.remove_prefix(name_prefix.size());
  // `memcpy.p0.p0.i64` is a `memcpy`.
  const auto is_form_of = [&](std::string_view stem) {
    if (stem.empty() || !name.starts_with(stem)) return false;
    const std::string_view rest = name.substr(stem.size());
    return rest.empty() || rest.starts_with('.');
  };
  // These come first, so that `objc.clang.arc` is not taken for `objc`.
  for (const OtherName& spelling : other_names) {
    if (is_form_of(spelling.name)) return spelling;
  }
  for (const Intrinsic intrinsic : intrinsics.keys()) {
    const IntrinsicInfo& row = intrinsics[intrinsic];
    if (is_form_of(row.name)) return OtherName{row.name, intrinsic, row.shapes};
  }
  return std::nullopt;
}

}  // namespace

const IntrinsicInfo& info(Intrinsic intrinsic) { return intrinsics[intrinsic]; }

std::optional<Intrinsic> find_intrinsic(std::string_view name) {
  const std::optional<OtherName> spelling = find_spelling(name);
  return spelling ? std::optional(spelling->intrinsic) : std::nullopt;
}

std::string_view math_function(std::string_view name) { return find_spelling(name)->c_function; }

std::string_view intrinsic_shapes(Intrinsic intrinsic, std::string_view name) {
  const IntrinsicInfo& row = info(intrinsic);
  const bool is_own = !row.name.empty() && name.substr(name_prefix.size()).starts_with(row.name);
  return is_own ? row.shapes : find_spelling(name)->shapes;
}

std::vector<std::string_view> intrinsic_names() {
  std::vector<std::string_view> names;
  for (const Intrinsic intrinsic : intrinsics.keys()) {
    if (!info(intrinsic).name.empty()) names.push_back(info(intrinsic).name);
  }
  for (const OtherName& spelling : other_names) names.push_back(spelling.name);
  return names;
}

}  // namespace rootwalk::ir
