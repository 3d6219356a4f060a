// The warning about references that cross a safepoint in disguise.
//
// An address is *hidden* while it is an integer or a plain pointer, or lies in a stack slot that is
// no root. Hiding is harmless in itself, and so is a hidden address that has gone stale: hashes and
// differences are made that way. The fault is to use a stale one as an address again. So each
// hidden address is followed forward, through arithmetic, calls and memory, until it is.
#pragma once

#include <set>
#include <span>

#include "passes/safety/inspection.h"

namespace rootwalk::passes {

// Whether an instruction casts a reference to something else, or stores it in such a slot.
bool hides_reference(const ir::Module& module, const ir::Function& function,
                     ir::ValueId instruction);

// Returns the instructions that make a reference of a hidden address again.
std::set<Site> warn_of_hidden_references(Inspection& inspection, std::span<const Site> hiders);

}  // namespace rootwalk::passes
