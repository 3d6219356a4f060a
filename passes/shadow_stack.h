// The other way to find roots: functions marked `gc "shadow-stack"` keep a list of them as they
// run.
//
// A front end puts each reference in an alloca, and declares that with `llvm.gcroot`. This pass
// gathers a function's declared allocas into one *entry* in its frame:
//
//     llvm_gc_root_chain --> { next, map, root 0, root 1, ... }
//                               |     '--> { i32 roots, i32 metadata, [metadata x ptr] }
//                               '--> the entry of a caller
//
// The function pushes its entry as it starts, and pops it on every way out, so a call that may
// throw becomes an invoke. Nothing is left for the back end to know. The layout and the names are
// those of LLVM's ShadowStackGCLowering, so that its objects and ours can share one chain.
#pragma once

#include <vector>

#include "ir/module.h"

namespace rootwalk::passes {

// Each function's roots, in the order of its entry. Empty if no function uses the shadow stack.
using ShadowRoots = Table<ir::FunctionId, std::vector<ir::ValueId>>;

// Also turns `llvm.gcread` and `llvm.gcwrite` into a load and a store.
ShadowRoots lower_shadow_stack(ir::Module& module);

}  // namespace rootwalk::passes
