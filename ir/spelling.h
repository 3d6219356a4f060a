// How LLVM spells things, for the parser and the printer to share: the words for the IR's smaller
// enumerations, and the rules for names and numerals. An empty spelling is never written.
//
// `linkage_names[Linkage::Weak]` is "weak", and `linkage_names.find("weak")` goes the other way.
#pragma once

#include <charconv>
#include <cstdint>
#include <optional>
#include <string_view>

#include "ir/module.h"

namespace rootwalk::ir {

using Spelling = std::optional<std::string_view>;

constexpr Spelling linkage_row(Linkage value) {
  switch (value) {
    case Linkage::External: return "external";
    case Linkage::Internal: return "internal";
    case Linkage::Private: return "private";
    case Linkage::Weak: return "weak";
    case Linkage::WeakOdr: return "weak_odr";
    case Linkage::Common: return "common";
    case Linkage::ExternWeak: return "extern_weak";
    case Linkage::AvailableExternally: return "available_externally";
    case Linkage::Appending: return "appending";
  }
  return std::nullopt;
}
inline constexpr EnumTable<linkage_row> linkage_names;

constexpr Spelling visibility_row(Visibility value) {
  switch (value) {
    case Visibility::Default: return "default";
    case Visibility::Hidden: return "hidden";
    case Visibility::Protected: return "protected";
  }
  return std::nullopt;
}
inline constexpr EnumTable<visibility_row> visibility_names;

// Guaranteed is the parser's own finding, and is printed as the `tail` that it was found from.
constexpr Spelling tail_marker_row(TailMarker value) {
  switch (value) {
    case TailMarker::None: return "";
    case TailMarker::Tail: return "tail";
    case TailMarker::MustTail: return "musttail";
    case TailMarker::NoTail: return "notail";
    case TailMarker::Guaranteed: return "";
  }
  return std::nullopt;
}
inline constexpr EnumTable<tail_marker_row> tail_marker_names;

// Inside `memory(...)`.
constexpr Spelling access_row(Access value) {
  switch (value) {
    case Access::None: return "none";
    case Access::Read: return "read";
    case Access::Write: return "write";
    case Access::ReadWrite: return "readwrite";
  }
  return std::nullopt;
}
inline constexpr EnumTable<access_row> access_names;

// As an attribute by itself.
constexpr Spelling access_attribute_row(Access value) {
  switch (value) {
    case Access::None: return "readnone";
    case Access::Read: return "readonly";
    case Access::Write: return "writeonly";
    case Access::ReadWrite: return "";
  }
  return std::nullopt;
}
inline constexpr EnumTable<access_attribute_row> access_attribute_names;

constexpr Spelling attribute_row(Attribute value) {
  switch (value) {
    case Attribute::SignExt: return "signext";
    case Attribute::ZeroExt: return "zeroext";
    case Attribute::InReg: return "inreg";
    case Attribute::StructReturn: return "sret";
    case Attribute::ByVal: return "byval";
    case Attribute::Nest: return "nest";
    case Attribute::Returned: return "returned";
    case Attribute::NoAlias: return "noalias";
    case Attribute::NoCapture: return "nocapture";
    case Attribute::NonNull: return "nonnull";
    case Attribute::NoUndef: return "noundef";
    case Attribute::GcLeaf: return R"("gc-leaf-function")";
    case Attribute::DeoptLiveIn: return R"("deopt-lowering"="live-in")";
    case Attribute::DeoptLiveThrough: return R"("deopt-lowering"="live-through")";
    case Attribute::NoBuiltin: return "nobuiltin";
    case Attribute::NoReturn: return "noreturn";
    case Attribute::NoUnwind: return "nounwind";
    case Attribute::NoFree: return "nofree";
    case Attribute::NoSync: return "nosync";
    case Attribute::ReturnsTwice: return "returns_twice";
    case Attribute::Cold: return "cold";
    case Attribute::FramePointer: return R"("frame-pointer"="all")";
    case Attribute::NoTailCalls: return R"("disable-tail-calls"="true")";
    case Attribute::PreservesNothing: return R"("no_callee_saved_registers")";
    case Attribute::Avx: return "";
  }
  return std::nullopt;
}
inline constexpr EnumTable<attribute_row> attribute_names;
static_assert(attribute_names.size() <= 32, "Attributes::flags needs a bit for each");

// The kinds of metadata that an instruction keeps.
struct AnnotationKind {
  std::string_view name;
  MetadataId Annotations::* field;
};
inline constexpr AnnotationKind annotation_kinds[] = {
    {"tbaa", &Annotations::tbaa},           {"alias.scope", &Annotations::alias_scope},
    {"noalias", &Annotations::noalias},     {"invariant.load", &Annotations::invariant_load},
    {"prof", &Annotations::branch_weights},
};

inline constexpr std::string_view statepoint_intrinsic = "llvm.experimental.gc.statepoint";
inline constexpr std::string_view result_intrinsic = "llvm.experimental.gc.result";
inline constexpr std::string_view relocate_intrinsic = "llvm.experimental.gc.relocate";

constexpr bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
constexpr bool is_name_letter(char letter) {
  return is_digit(letter) || (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') ||
         letter == '.' || letter == '_' || letter == '-' || letter == '$';
}
constexpr bool is_numeral(std::string_view text) {
  for (const char letter : text) {
    if (!is_digit(letter)) return false;
  }
  return !text.empty();
}

// The value of a numeral that fits 64 bits.
inline std::optional<std::uint64_t> numeral_value(std::string_view text, int base = 10) {
  std::uint64_t value = 0;
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), value, base);
  if (error != std::errc{} || stop != text.data() + text.size()) return std::nullopt;
  return value;
}

}  // namespace rootwalk::ir
