// Moves between a value's parts and its bits as they would lie in memory. That is needed wherever
// parts don't keep to themselves: in a bitcast that changes the lanes, in a vector of lanes smaller
// than a byte, and in a vector that is packed into an SSE register.
#pragma once

#include <span>
#include <vector>

#include "isel/dag/builder/builder.h"

namespace rootwalk::isel {

// A value's bits, 64 to a node, counting from the first bit of its first part.
using Words = std::vector<NodeId>;

Words to_words(Builder& builder, Parts parts, std::span<const Part> shape);
void push_parts_of_words(Builder& builder, const Words& words, std::span<const Part> shape);

// The same for up to 16 bytes of lanes, in one SSE register.
NodeId pack_lanes(Builder& builder, Parts lanes, std::span<const Part> shape);
void push_unpacked_lanes(Builder& builder, NodeId packed, std::span<const Part> shape);

}  // namespace rootwalk::isel
