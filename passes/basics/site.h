// A name for one value among all the functions of a module.
//
// A ValueId means something only within its function, so the analyses that follow calls pair it
// with that.
#pragma once

#include <compare>

#include "ir/module.h"

namespace rootwalk::passes {

struct Site {
  ir::FunctionId function;
  ir::ValueId value;

  auto operator<=>(const Site&) const = default;
};

}  // namespace rootwalk::passes
