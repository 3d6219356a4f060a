// Warnings about references that the rewrite can't see, or can't keep valid.
//
// The rewrite protects values of a reference type, in functions marked `gc`, across calls that it
// knows to be safepoints, and it trusts that whatever arrives from elsewhere is a base. Each
// warning is about one of those assumptions failing. One cheap scan looks for code that could break
// them, and only such code is analysed.
#pragma once

#include "ir/diagnostic.h"
#include "ir/module.h"

namespace rootwalk::passes {

// Takes verified IR, before the rewrite and after any polls are placed (a poll is a safepoint too).
// Throws if a stale address is used in a way that no fault would stop when the program runs.
void warn_about_stale_references(const ir::Module& module, Diagnostics& warnings);

}  // namespace rootwalk::passes
