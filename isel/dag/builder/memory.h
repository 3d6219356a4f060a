// Loads, stores, growing the stack, and copying and filling memory.
#pragma once

#include <cstdint>

#include "isel/dag/builder/builder.h"

namespace rootwalk::isel {

Parts build_load(Builder& builder);
void build_store(Builder& builder);
// For an alloca that has no slot in the frame.
Parts build_dynamic_alloca(Builder& builder);

Parts load_value(Builder& builder, const Shape& shape, NodeId address, bool is_volatile = false);
void store_value(Builder& builder, const Shape& shape, Parts parts, NodeId address);

// These call the C library, unless the size is a small constant.
enum class Overlap : std::uint8_t { None, Possible };
void copy_memory(Builder& builder, NodeId target, NodeId source, NodeId size, Overlap overlap);
void set_memory(Builder& builder, NodeId target, NodeId byte, NodeId size);

}  // namespace rootwalk::isel
