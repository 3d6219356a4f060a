// The rules that each instruction must keep by itself: its operands have registers, and they are
// the ones that x86-64 and the calling convention insist on.
#pragma once

#include "verify/code.h"

namespace rootwalk::verify {

void check_constraints(const Code& code);

}  // namespace rootwalk::verify
