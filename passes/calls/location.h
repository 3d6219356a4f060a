// Places in memory, as far as a function's own instructions show them.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "ir/module.h"
#include "passes/calls/signatures.h"

namespace rootwalk::passes {

// What an address is counted from: a global or a value.
struct Anchor {
  ir::GlobalId global;
  ir::ValueId value;

  explicit operator bool() const { return global || value; }
  auto operator<=>(const Anchor&) const = default;
};

struct Location {
  Anchor base;  // The address is `base + offset`.
  std::uint64_t offset = 0;
  Anchor object;  // What remains when all address arithmetic is taken off; absent if too much.
  std::optional<std::uint64_t> size;  // If absent, anywhere in the object, before the address too.
  ir::AnnotationsId annotations;
};

Location locate(const ir::Module& module, const ir::Function& function, ir::ValueId pointer);
Location location_of(const ir::Module& module, const ir::Function& function,
                     ir::ValueId load_or_store);

// Everything that one instruction may touch.
struct Footprint {
  struct Part {
    Location location;
    ir::Access access = ir::Access::None;
    bool keeps_pointer = false;
    std::uint32_t operand = 0;
  };
  std::vector<Part> parts;                  // Through its pointer operands.
  ir::Access elsewhere = ir::Access::None;  // In any memory that has escaped.
};

// Overwrites `footprint`, reusing its storage.
void find_footprint(const ir::Module& module, const Signatures& signatures,
                    const ir::Function& function, ir::ValueId instruction, Footprint& footprint);

}  // namespace rootwalk::passes
