// The rules that keep a call in step with its callee, whoever compiled that.
#pragma once

#include "ir/module.h"

namespace rootwalk::ir {

// Throws unless caller and callee are sure to agree on how each call passes its values.
void check_conventions(const Module& module);

}  // namespace rootwalk::ir
