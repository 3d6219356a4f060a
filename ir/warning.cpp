#include "ir/warning.h"

#include <algorithm>
#include <cctype>
#include <map>
#include <utility>

#include "ir/diagnostic.h"

namespace rootwalk {
namespace {

// clang-format off
constexpr WarningKind all_warning_kinds[] = {
  {Warning::HiddenReference,   "hidden-reference",    "an address crosses a safepoint in disguise"},
  {Warning::AddressSpace,      "address-space",       "a reference is not in address space 1"},
  {Warning::MissingGc,         "missing-gc",          "a function holds references, and has no `gc`"},
  {Warning::FalseLeaf,         "false-leaf",          "a \"gc-leaf-function\" may collect"},
  {Warning::Unrelocated,       "unrelocated",         "a statepoint leaves a reference out"},
  {Warning::InteriorPointer,   "interior-pointer",    "an interior pointer is taken for a base"},
  {Warning::StackReference,    "stack-reference",     "an address in the frame is a root"},
  {Warning::ReturnsTwice,      "returns-twice",       "a reference is live across `setjmp`"},
  {Warning::DynamicAlloca,     "dynamic-alloca",      "an alloca of references has no fixed place"},
  {Warning::IgnoredBundle,     "ignored-bundle",      "an operand bundle is unknown"},
  {Warning::ForeignTarget,     "foreign-target",      "the module is for another processor"},
  {Warning::LlvmAlloca,        "llvm-alloca",         "LLVM misses a reference in an alloca"},
  {Warning::LlvmStructValue,   "llvm-struct-value",   "LLVM misses a reference in a struct value"},
  {Warning::LlvmLibraryName,   "llvm-library-name",   "LLVM takes a function for the C library's"},
  {Warning::LlvmLeafPoll,      "llvm-leaf-poll",      "LLVM polls in a leaf"},
  {Warning::LlvmIrreducible,   "llvm-irreducible",    "LLVM doesn't poll in an irreducible loop"},
  {Warning::LlvmPtrmask,       "llvm-ptrmask",        "LLVM takes a masked pointer for a base"},
  {Warning::LlvmUntagged,      "llvm-untagged",       "LLVM records a base that reads as a number"},
  {Warning::LlvmDeoptInterior, "llvm-deopt-interior", "LLVM takes a deopt value for a base"},
  {Warning::LlvmPoisonLane,    "llvm-poison-lane",    "LLVM records a poison lane as a root"},
  {Warning::LlvmDeoptSlot,     "llvm-deopt-slot",     "LLVM may overwrite a root's slot"},
  {Warning::LlvmStructCallee,  "llvm-struct-callee",  "LLVM calls a struct's first member"},
  {Warning::LlvmDeoptStruct,   "llvm-deopt-struct",   "LLVM records a struct's first member"},
  {Warning::LlvmGlobal,        "llvm-global",         "nothing registers a global as a root"},
  {Warning::LlvmTailcc,        "llvm-tailcc",         "LLVM loses the roots of a `tailcc` caller"},
  {Warning::LlvmSignext,       "llvm-signext",        "LLVM doesn't extend an argument"},
  {Warning::LlvmLandingPad,    "llvm-landing-pad",    "LLVM aborts on a landing pad that is no token"},
  {Warning::LlvmMusttail,      "llvm-musttail",       "LLVM aborts on a `musttail` safepoint"},
  {Warning::LlvmVariadic,      "llvm-variadic",       "LLVM aborts on a variadic call with a result"},
  {Warning::LlvmLargeResult,   "llvm-large-result",   "LLVM aborts on a result in memory"},
  {Warning::LlvmCast,          "llvm-cast",           "LLVM aborts on an `addrspacecast` to a reference"},
  {Warning::LlvmNoPoll,        "llvm-no-poll",        "LLVM aborts without a poll function"},
};
// clang-format on

// A front end makes one mistake in many places, and there its values differ only in their numbers:
// %12 and %40, or %field.1 and %field.2.
std::string without_value_numbers(std::string_view text) {
  std::string rest;
  bool is_in_name = false;
  for (const unsigned char letter : text) {
    is_in_name = letter == '%' || (is_in_name && letter != ' ');
    if (!is_in_name || !std::isdigit(letter)) rest += static_cast<char>(letter);
  }
  return rest;
}

}  // namespace

std::span<const WarningKind> warning_kinds() { return all_warning_kinds; }

std::string_view name_of(Warning warning) {
  const WarningKind* kind = std::ranges::find(all_warning_kinds, warning, &WarningKind::warning);
  return kind == std::end(all_warning_kinds) ? "" : kind->name;
}

void sift_warnings(Diagnostics& diagnostics, const WarningOptions& options) {
  Diagnostics kept;
  std::map<std::string, std::size_t> first_with_text;
  bool is_dropped = false;  // The last warning, and so its notes.
  for (Diagnostic& diagnostic : diagnostics) {
    if (diagnostic.severity != Severity::Note) is_dropped = false;
    if (diagnostic.severity == Severity::Warning) {
      if (std::ranges::count(options.disabled, name_of(diagnostic.warning)) != 0) {
        is_dropped = true;
        continue;
      }
      const auto [first, is_new] =
          first_with_text.try_emplace(without_value_numbers(diagnostic.text), kept.size());
      is_dropped = !is_new;
      if (is_dropped) kept[first->second].repeats.push_back(diagnostic.position);
      if (options.are_errors) diagnostic.severity = Severity::Error;
    }
    if (!is_dropped) kept.push_back(std::move(diagnostic));
  }
  diagnostics = std::move(kept);
}

}  // namespace rootwalk
