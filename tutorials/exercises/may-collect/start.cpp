// may-collect (chapter 15). Find the functions that may collect, each with the callee that starts a
// shortest chain of calls to a collection. Under -O, a call to any other function needs no
// statepoint. Read include/passes/steps/may_collect.h first.
//
// What is here says that every function collects by itself, which is safe and saves nothing.
#include "passes/steps/may_collect.h"

namespace rootwalk::steps {

CollectionPaths find_collecting(std::span<const Caller> functions) {
  CollectionPaths next(functions.size());
  for (std::uint32_t function = 0; function < functions.size(); ++function)
    next[function] = function;
  return next;
}

}  // namespace rootwalk::steps
