// Intrinsics. Nearly all are expanded into plain operations, lane by lane.
#pragma once

#include "isel/dag/builder/builder.h"

namespace rootwalk::isel {

// The current instruction is a call that stands for `intrinsic`.
Parts build_intrinsic(Builder& builder, ir::Intrinsic intrinsic);

}  // namespace rootwalk::isel
