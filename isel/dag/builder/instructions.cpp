#include "isel/dag/builder/instructions.h"

#include <array>
#include <utility>

#include "isel/calls/inline_calls.h"
#include "isel/dag/builder/aggregates.h"
#include "isel/dag/builder/calls.h"
#include "isel/dag/builder/intrinsics.h"
#include "isel/dag/builder/library_calls.h"
#include "isel/dag/builder/memory.h"
#include "isel/dag/builder/packed.h"
#include "isel/dag/builder/scalars.h"
#include "isel/dag/builder/statepoints.h"

namespace rootwalk::isel {
namespace {

using ir::Opcode;

// Branching on `a & b` is leaving early if not `a`, and then branching on `b`; so neither need be
// made into a number. Likewise for `a | b`.
void build_branch(Builder& builder) {
  constexpr int if_true = 0;
  constexpr int if_false = 1;
  Dag& dag = builder.dag;
  const auto branch = [&](NodeId condition, int successor) {
    dag.effect({.op = Op::Branch, .value = successor}, std::array{Input{condition}});
  };

  NodeId condition = builder.node_of(builder.operand(0));
  while ((dag.is(condition, Op::And) || dag.is(condition, Op::Or)) && !dag[condition].is_pinned) {
    NodeId first = dag.input(condition, 0);
    NodeId rest = dag.input(condition, 1);
    if (dag[first].op != Op::Compare) std::swap(first, rest);
    if (!dag.is(first, Op::Compare) || dag[rest].width > 1) break;
    if (dag[condition].op == Op::And) {
      branch(dag.binary(Op::Xor, first, 1), if_false);
    } else {
      branch(first, if_true);
    }
    condition = rest;
  }
  branch(condition, if_true);
}

void build_resume(Builder& builder) {
  const Parts caught = builder.parts_of(builder.operand(0));
  if (caught.count == 0 || builder.dag.kind(builder.part(caught, 0)) != Kind::I64) {
    builder.unsupported("`resume` of a value that does not begin with the exception's address");
  }
  call_library(builder, "_Unwind_Resume", {builder.part(caught, 0)});
  builder.dag.machine_effect(machine::Opcode::Unreachable);
}

// An instruction that has a value, and is no call.
Parts compute(Builder& builder) {
  switch (builder.instruction().opcode) {
    case Opcode::Alloca: return build_dynamic_alloca(builder);
    case Opcode::Load: return build_load(builder);
    case Opcode::GcRelocate: return reload_relocated(builder);
    case Opcode::Freeze: return builder.parts_of(builder.operand(0));
    case Opcode::Select: return build_select(builder);
    case Opcode::BitCast: return build_bitcast(builder);
    case Opcode::ExtractElement: return build_extract_element(builder);
    case Opcode::InsertElement: return build_insert_element(builder);
    case Opcode::ShuffleVector: return build_shuffle(builder);
    case Opcode::ExtractValue: return build_extract_value(builder);
    case Opcode::InsertValue: return build_insert_value(builder);
    default: return build_lane_by_lane(builder);
  }
}

// Returns false if control doesn't go on to the next instruction.
bool build(Builder& builder, ValueId instruction) {
  builder.begin_instruction(instruction);
  switch (builder.instruction().opcode) {
    case Opcode::Call:
    case Opcode::Invoke: {
      const ir::Intrinsic intrinsic = inline_operation(builder.context, instruction);
      if (intrinsic == ir::Intrinsic::None) return build_call(builder);
      builder.define(instruction, build_intrinsic(builder, intrinsic));
      break;
    }
    case Opcode::Store: build_store(builder); break;
    case Opcode::Fence: builder.dag.machine_effect(machine::Opcode::Fence); break;
    case Opcode::Branch: build_branch(builder); break;
    case Opcode::Return: build_return(builder); break;
    case Opcode::Resume: build_resume(builder); break;
    case Opcode::Unreachable: builder.dag.machine_effect(machine::Opcode::Unreachable); break;
    case Opcode::Phi:
    case Opcode::LandingPad:
    case Opcode::Jump:
    case Opcode::Switch: break;  // See isel/control_flow/.
    default:
      builder.define(instruction, compute(builder));
      builder.set_packed_form(instruction, build_packed_form(builder));
      break;
  }
  return true;
}

}  // namespace

void build_instructions(Builder& builder, std::span<const ValueId> instructions) {
  for (const ValueId instruction : instructions) {
    if (builder.context.values[instruction].needs_no_code) continue;
    if (!build(builder, instruction)) return;
  }
}

}  // namespace rootwalk::isel
