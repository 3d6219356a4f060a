// When the instruction that is chosen for a node may do the work of a node beneath it.
#pragma once

#include "isel/dag/dag.h"

namespace rootwalk::isel {

// Whether `inner` is an `op` that `user` may compute for itself. Never across a call, since the
// inputs of `inner` might be stale by then.
inline bool can_fold(const Dag& dag, NodeId user, NodeId inner, Op op) {
  const Node& node = dag[inner];
  return node.op == op && !node.is_pinned && node.last_call == dag[user].last_call;
}

// The same, where nothing else uses `inner`, so that its work isn't done twice.
inline bool can_absorb(const Dag& dag, NodeId user, NodeId inner, Op op) {
  return can_fold(dag, user, inner, op) && dag[inner].uses == 1;
}

// A load moves down to its user only if no side effect lies between them.
inline bool can_absorb_load(const Dag& dag, NodeId user, NodeId load, unsigned size) {
  return can_absorb(dag, user, load, Op::Load) && dag[load].size == size &&
         dag[load].chain == dag[user].last_effect;
}

}  // namespace rootwalk::isel
