// What a statepoint adds to a call.
//
// LLVM lowers the call, then cuts its node out of the DAG and splices a STATEPOINT in. Here the
// STATEPOINT is the call's own node, with more operands. The plan (isel/statepoints/plan.h) has
// already said where each recorded value goes, so this file only has to put it there, and fetch it
// afterwards:
//
//     stores to slots -> [transition] -> STATEPOINT -> [transition] -> loads from slots
//                                            ^
//                          arguments, and the values that have a home or a register
#pragma once

#include <vector>

#include "isel/dag/builder/builder.h"

namespace rootwalk::isel {

// These come before the call's node.
void store_recorded_values(Builder& builder, const Statepoint& statepoint);
void add_recorded_operands(Builder& builder, const Statepoint& statepoint,
                           std::vector<Input>& operands);

// The two ends of a GC transition are glued to the call, for a target that must switch modes there.
NodeId start_transition(Builder& builder);
void end_transition(Builder& builder, NodeId call);

// These come after it. The second builds a gc.relocate that the plan has made a load.
void define_results(Builder& builder, const Statepoint& statepoint, Parts result);
Parts reload_relocated(Builder& builder);

}  // namespace rootwalk::isel
