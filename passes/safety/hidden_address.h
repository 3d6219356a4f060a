// Addresses that the collector can't see.
//
// An object's address is *hidden* while it is an integer or a plain pointer, or lies in an alloca
// that is no root. This says how an address comes to be hidden, and what it survives.
#pragma once

#include "ir/module.h"
#include "passes/basics/scan.h"
#include "passes/basics/site.h"

namespace rootwalk::passes {

// The story of one hidden address, as far as it has been followed.
struct Trace {
  Site hider;          // The cast or store that hid it.
  Site safepoint;      // The one that it has crossed. Absent while it is current.
  ir::TypeId carrier;  // The scalar type that it last had.

  bool is_stale() const { return static_cast<bool>(safepoint.value); }
};

// Whether a value is an alloca, and the collector ignores the references that are stored in it.
bool is_unrooted_alloca(const ir::Module& module, const ir::Function& function, ir::ValueId value);

// Whether an instruction casts a reference to something else, or stores it in such an alloca.
bool hides_reference(const ir::Module& module, const ir::Function& function,
                     ir::ValueId instruction);

// Whether an address in this operand can be recovered from the result. Takes no call.
bool carries_address(const ir::Module& module, const ir::Function& function, Use use);

}  // namespace rootwalk::passes
