// The kinds of warning, and their names. A message ends in its name, as `[-Wmissing-gc]`, and
// `-Wno-missing-gc` turns it off. docs/check.md explains each.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace rootwalk {

enum class Warning : std::uint8_t {
  None,  // Of an error or a note.
  HiddenReference,
  AddressSpace,
  MissingGc,
  FalseLeaf,
  Unrelocated,
  InteriorPointer,
  StackReference,
  ReturnsTwice,
  DynamicAlloca,
  IgnoredBundle,
  ForeignTarget,
  // Only for `check --for=llvm`. Each has a file in docs/differences/.
  LlvmAlloca,
  LlvmStructValue,
  LlvmLibraryName,
  LlvmLeafPoll,
  LlvmIrreducible,
  LlvmPtrmask,
  LlvmUntagged,
  LlvmDeoptInterior,
  LlvmPoisonLane,
  LlvmDeoptSlot,
  LlvmStructCallee,
  LlvmDeoptStruct,
  LlvmGlobal,
  LlvmTailcc,
  LlvmSignext,
  LlvmLandingPad,
  LlvmMusttail,
  LlvmVariadic,
  LlvmLargeResult,
  LlvmCast,
  LlvmNoPoll,
};

struct WarningKind {
  Warning warning;
  std::string_view name;
  std::string_view summary;
};

std::span<const WarningKind> warning_kinds();
std::string_view name_of(Warning warning);  // Empty for None.

// What the command line says about warnings.
struct WarningOptions {
  std::vector<std::string> disabled;  // By name.
  bool are_errors = false;
};

}  // namespace rootwalk
