// The little metadata that matters to this compiler: what may alias, and which way a branch goes.
// The parser skips the rest.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ir/constant.h"
#include "ir/id.h"

namespace rootwalk::ir {

using MetadataId = Id<struct MetadataTag>;

// One of a node, a constant or a string; or none of them, for `null`.
struct MetadataOperand {
  MetadataId node;
  ValueId constant;
  std::optional<std::string> string;
};

// A tuple `!{...}`. Debug information is read as an empty tuple.
struct MetadataNode {
  bool distinct = false;
  std::vector<MetadataOperand> operands;
};

// The metadata on one instruction.
struct Annotations {
  MetadataId tbaa;
  MetadataId alias_scope;
  MetadataId noalias;
  MetadataId invariant_load;
  MetadataId branch_weights;  // `!prof`
};

using AnnotationsId = Id<struct AnnotationsTag>;

}  // namespace rootwalk::ir
