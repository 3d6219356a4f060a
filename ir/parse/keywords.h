// The words of LLVM's syntax, sorted into classes so that one look-up tells the parser what to do.
// A word that can appear in only one place has no class: the parser compares its text there.
#pragma once

#include <cstdint>

#include "ir/parse/name_table.h"

namespace rootwalk::ir {

enum class WordClass : std::uint8_t {
  None,
  Type,        // The value is a TypeId.
  Opcode,      // The value is an Opcode.
  Flag,        // Of an instruction: `nsw`, `fast`, ...
  Attribute,   // The value is an Attribute.
  Property,    // An attribute that is more than a flag: `align`, `memory`, ...
  Harmless,    // An attribute that can be skipped.
  Unsupported  // The value is an index for `unsupported_construct`.
};

struct Keyword {
  WordClass word_class = WordClass::None;
  std::uint8_t value = 0;
};

const NameTable<Keyword>& keywords();

// What an Unsupported word belongs to: "Windows funclet instruction", ...
std::string_view unsupported_construct(Keyword keyword);

}  // namespace rootwalk::ir
