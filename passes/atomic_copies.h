// Element-atomic copies between objects, as LLVM's rewrite treats them.
//
// A long copy may want to stop for a collection. So unless it is marked "gc-leaf-function", it
// becomes an ordinary call, and then a statepoint. Its callee gets each pointer as a base and an
// offset, since the objects may move under it:
//
//     llvm.memcpy.element.unordered.atomic(%to, %from, %bytes, 8)
//  => __llvm_memcpy_element_unordered_atomic_safepoint_8(%to.base, %to.offset, %from.base, ...)
//
// LLVM leaves that *routine* to the language's runtime. Our code must need no symbol that the input
// doesn't name, so the module gets a weak one, which just copies. A runtime's own replaces it.
#pragma once

#include "ir/module.h"

namespace rootwalk::passes {

// Defines the routines that the module needs and doesn't name. Returns whether it needs any.
bool define_copy_routines(ir::Module& module);

// Afterwards, makes each copy a call of its routine.
void call_copy_routines(ir::Module& module);

}  // namespace rootwalk::passes
