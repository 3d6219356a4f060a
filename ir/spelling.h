// How LLVM spells each of the IR's enumerations. The parser, the printer and the verifier's
// messages share these tables, which are in the order of the enumerators. An empty entry is a
// default that is never written. The rules for names and numerals come after them.
#pragma once

#include <charconv>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "ir/module.h"

namespace rootwalk::ir {

// clang-format off
inline constexpr std::string_view opcode_names[] = {
    "", "add", "sub", "mul", "udiv", "sdiv", "urem", "srem", "shl", "lshr", "ashr", "and", "or",
    "xor", "fadd", "fsub", "fmul", "fdiv", "frem", "fneg", "trunc", "zext", "sext", "fptrunc",
    "fpext", "fptoui", "fptosi", "uitofp", "sitofp", "ptrtoint", "inttoptr", "bitcast",
    "addrspacecast", "icmp", "fcmp", "select", "freeze", "phi", "alloca", "load", "store", "fence",
    "getelementptr", "extractelement", "insertelement", "shufflevector", "extractvalue",
    "insertvalue", "call", "gc.result", "gc.relocate", "landingpad", "invoke", "br", "br",
    "switch", "ret", "resume", "unreachable"};
inline constexpr std::string_view predicate_names[] = {
    "eq", "ne", "ugt", "uge", "ult", "ule", "sgt", "sge", "slt", "sle",
    "false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord", "ueq", "ugt", "uge", "ult", "ule",
    "une", "uno", "true"};
inline constexpr std::string_view ordering_names[] = {
    "", "unordered", "monotonic", "acquire", "release", "acq_rel", "seq_cst"};
inline constexpr std::string_view tail_marker_names[] = {"", "tail", "musttail", "notail", "tail"};
inline constexpr std::string_view linkage_names[] = {
    "external", "internal", "private", "weak", "weak_odr", "common", "extern_weak",
    "available_externally", "appending"};
inline constexpr std::string_view visibility_names[] = {"default", "hidden", "protected"};
inline constexpr std::string_view access_names[] = {"none", "read", "write", "readwrite"};
inline constexpr std::string_view access_attribute_names[] = {
    "readnone", "readonly", "writeonly", ""};
inline constexpr std::string_view attribute_names[] = {
    "signext", "zeroext", "inreg", "sret", "byval", "nest", "returned",
    "noalias", "nocapture", "nonnull", "noundef",
    R"("gc-leaf-function")", R"("deopt-lowering"="live-in")", R"("deopt-lowering"="live-through")",
    "nobuiltin", "noreturn", "nounwind", "nofree", "nosync", "returns_twice", "cold",
    R"("frame-pointer"="all")", R"("disable-tail-calls"="true")", R"("no_callee_saved_registers")",
    ""};
// clang-format on

static_assert(std::size(opcode_names) == static_cast<std::size_t>(Opcode::Unreachable) + 1);
static_assert(std::size(predicate_names) == static_cast<std::size_t>(Predicate::True) + 1);
static_assert(std::size(attribute_names) == static_cast<std::size_t>(Attribute::Avx) + 1);

template <class Enum>
constexpr std::string_view spell(std::span<const std::string_view> names, Enum value) {
  return names[static_cast<std::size_t>(value)];
}

// The enumerator, from `first` on, that a word spells.
template <class Enum>
std::optional<Enum> find_spelling(std::span<const std::string_view> names, std::string_view word,
                                  Enum first = {}) {
  for (auto at = static_cast<std::size_t>(first); at < names.size(); ++at) {
    if (!word.empty() && names[at] == word) return static_cast<Enum>(at);
  }
  return std::nullopt;
}

// TEMPORARY
constexpr bool is_binary(Opcode opcode) { return info(opcode).form == Form::Binary; }
constexpr bool is_cast(Opcode opcode) { return info(opcode).form == Form::Cast; }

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
