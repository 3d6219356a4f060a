// A picture of what the root checker found wrong: the allocated code, with the place where a value
// is lost, the safepoint and the use marked in it.
#pragma once

#include "pipeline/compilation.h"
#include "verify/failure.h"
#include "viz/render/picture.h"

namespace rootwalk::viz {

// The compilation must have run to its end.
Picture picture_of_fault(const pipeline::Compilation& compilation, const verify::RootError& error);

}  // namespace rootwalk::viz
