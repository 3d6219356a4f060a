// Finding the references that the rewrite can't see, or can't keep valid.
//
//     %bits = ptrtoint ptr addrspace(1) %obj to i64
//     call void @rw_collect()
//     %back = inttoptr i64 %bits to ptr addrspace(1)     ; where the object used to be
//
// This is valid IR, and the rewrite does nothing for it. The rewrite rests on three assumptions,
// and each file of warnings is about one of them failing:
//
//   hidden_references.cpp   An object's address is always in a value of a reference type.
//   unprotected_calls.cpp   Every call that may collect becomes a statepoint that relocates those.
//   false_bases.cpp         Whatever is passed in, returned or loaded is the start of an object.
#pragma once

#include "ir/diagnostic.h"
#include "ir/module.h"

namespace rootwalk::passes {

// Takes verified IR, before the rewrite and after any polls are placed (a poll is a safepoint too).
// Throws if a stale address is used in a way that no fault would stop when the program runs.
void warn_about_stale_references(const ir::Module& module, Diagnostics& warnings);

// The pass `verify-safepoints`. Throws one Error that lists every use of a reference after a
// statepoint that did not relocate it. Only statepoints count, so it belongs after the rewrite.
void verify_safepoints(const ir::Module& module);

}  // namespace rootwalk::passes
