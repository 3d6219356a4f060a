// The warning about references that cross a safepoint in disguise.
//
// Hiding an address (hidden_address.h) is harmless in itself, and so is a hidden address that has
// gone stale: hashes and differences are made that way. The fault is to use a stale one as an
// address again. So each is followed forward, through arithmetic, calls and memory, until it is.
#pragma once

#include <set>
#include <span>

#include "passes/safety/inspection.h"

namespace rootwalk::passes {

// `hiders` are the instructions for which `hides_reference` holds. Returns those that make a
// reference of a hidden address again.
std::set<Site> warn_of_hidden_references(Inspection& inspection, std::span<const Site> hiders);

}  // namespace rootwalk::passes
