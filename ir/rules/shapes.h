// Matches an intrinsic's signature against the *shapes* that ir/intrinsic.h gives for it.
#pragma once

#include <string_view>

#include "ir/module.h"

namespace rootwalk::ir {

// The shape that the signature fits, or nothing.
std::string_view find_shape(const Module& module, GlobalId intrinsic, TypeId signature);

}  // namespace rootwalk::ir
