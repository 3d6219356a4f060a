// A variable's initializer, as bytes and fix-ups.
#pragma once

#include <cstdint>

#include "emit/image_builder.h"
#include "ir/module.h"

namespace rootwalk::emit {

// What a constant needs of its section, from least to most.
enum class Contents : std::uint8_t { Zeros, Numbers, Addresses };

Contents contents_of(const ir::Module& module, ir::ValueId id);

// The variable's bytes must be in its section already, as zeros. Every other symbol must have its
// place too, since an initializer may hold the distance between two. Throws if an object file can't
// express the initializer.
void write_initializer(const ir::Module& module, ir::GlobalId variable, ImageBuilder& image);

}  // namespace rootwalk::emit
