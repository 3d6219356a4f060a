// What the files of x86-64 selection offer each other. target.h says what each is for.
#pragma once

#include <optional>

#include "isel/calls.h"
#include "isel/context.h"
#include "isel/dag/builder.h"
#include "isel/dag/dag.h"
#include "isel/statepoints/plan.h"
#include "target/x64/instructions.h"

namespace rootwalk::x64 {

// convention.cpp

extern const isel::Convention system_v;

// match.cpp

// Gives each node that is needed its `instruction`, its `operands` and its `timing`.
void match_instructions(isel::Context& context, isel::Dag& dag);

// What to read from the flags after a comparison, for a predicate that a Compare node can have.
machine::Condition condition_of(ir::Predicate predicate);

inline machine::Role role_of_first_source(const machine::Instruction& instruction) {
  return is_tied(instruction) ? machine::Role::Tied : machine::Role::Source;
}

// Whether `inner` is an `op` that the instruction for `user` may compute for itself. Never across a
// call, since the inputs of `inner` might be stale by then.
inline bool can_fold(const isel::Dag& dag, isel::NodeId user, isel::NodeId inner, isel::Op op) {
  const isel::Node& node = dag[inner];
  return node.op == op && !node.is_pinned && node.last_call == dag[user].last_call;
}

// The same, where nothing else uses `inner`, so that its work isn't done twice.
inline bool can_absorb(const isel::Dag& dag, isel::NodeId user, isel::NodeId inner, isel::Op op) {
  return can_fold(dag, user, inner, op) && dag[inner].uses == 1;
}

// match_address.cpp

// In place of a base register it may have a slot, a symbol or the outgoing arguments.
struct AddressMatch {
  machine::Address address{.kind = machine::AddressKind::Registers};
  isel::NodeId base;
  isel::NodeId index;
  unsigned operations = 0;  // The additions and shifts that it covers.

  bool has_base() const { return base || address.kind != machine::AddressKind::Registers; }
};

// The memory operand through which the instruction for `user` reaches `address`.
AddressMatch match_address(const isel::Context& context, const isel::Dag& dag, isel::NodeId user,
                           isel::NodeId address);
// An addition as a `lea`, if that would do the work of several instructions.
std::optional<AddressMatch> match_lea(const isel::Dag& dag, isel::NodeId sum);

// vectors.cpp

// The `value` of a Packed node whose instruction has none.
inline constexpr int no_immediate = -1;

// The builder's Hooks.
bool build_packed(isel::Builder& builder);
isel::Packed pack(isel::Builder& builder, const isel::Shape& shape, isel::Parts lanes);
isel::Parts unpack(isel::Builder& builder, const isel::Shape& shape, isel::Packed packed);

// fast.cpp. Each of these returns false if it declines, and has then appended nothing.

bool select_parameters_fast(isel::Context& context, const isel::CallLayout& own);
// `next` is the instruction after it in the block, if there is one.
bool select_instruction_fast(isel::Context& context, isel::CallLowering& lowering,
                             const isel::StatepointPlan& plan, ir::ValueId instruction,
                             ir::ValueId next);

// branches.cpp

// Ends the current IR block as its terminator says.
void end_block(isel::Context& context, isel::BlockWriter& blocks);

}  // namespace rootwalk::x64
