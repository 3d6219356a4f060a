// Intrinsics. Nearly all are expanded into plain operations, lane by lane.

#include <fmt/core.h>

#include <array>

#include "isel/dag/builder.h"

namespace rootwalk::isel {

using ir::Intrinsic;
using ir::Opcode;
using ir::Predicate;

DagBuilder::Parts DagBuilder::compute_intrinsic(Intrinsic intrinsic) {
  const auto argument = [&](std::size_t index) { return node_of(operand(1 + index)); };
  const auto size = [&] { return math_.resize(lane(operand(3), 0), 64).low; };
  switch (intrinsic) {
    case Intrinsic::GetPointerBase:
    case Intrinsic::GetPointerOffset:
      throw Error(context_[current_].position,
                  "only `rewrite-statepoints`, in a function with a `gc` attribute, can tell a "
                  "pointer's base");
    case Intrinsic::Memcpy:
    case Intrinsic::Memmove:
      copy_memory(argument(0), argument(1), size(), intrinsic == Intrinsic::Memmove);
      return {};
    case Intrinsic::Memset: set_memory(argument(0), argument(1), size()); return {};
    case Intrinsic::LifetimeStart:
    case Intrinsic::LifetimeEnd:
    case Intrinsic::InvariantStart:
    case Intrinsic::InvariantEnd:
    case Intrinsic::Assume:
    case Intrinsic::Marker:
      if (context_.shape_of(current_).parts.empty()) return {};
      return parts_of(context_.module.zero(context_[current_].type));
    case Intrinsic::Expect: return parts_of(operand(1));
    case Intrinsic::SAddOverflow: return checked_arithmetic(Opcode::Add, true);
    case Intrinsic::UAddOverflow: return checked_arithmetic(Opcode::Add, false);
    case Intrinsic::SSubOverflow: return checked_arithmetic(Opcode::Sub, true);
    case Intrinsic::USubOverflow: return checked_arithmetic(Opcode::Sub, false);
    case Intrinsic::SMulOverflow: return checked_arithmetic(Opcode::Mul, true);
    case Intrinsic::UMulOverflow: return checked_arithmetic(Opcode::Mul, false);
    case Intrinsic::LoadRelative: {
      const NodeId table = argument(0);
      const NodeId entry =
          dag_.binary(Op::Add, table, math_.resize(lane(operand(2), 0), 64, true).low);
      const Scalar distance{dag_.load(Kind::I32, entry, 4), {}, 32};
      return single(dag_.binary(Op::Add, table, math_.resize(distance, 64, true).low));
    }
    case Intrinsic::StackSave: return single(machine_effect(machine::Opcode::SaveStack, Kind::I64));
    case Intrinsic::StackRestore:
      context_.out().frame.is_dynamic = true;
      machine_effect(machine::Opcode::RestoreStack, Kind::None, std::array{Input{argument(0)}});
      return {};
    case Intrinsic::Trap: machine_effect(machine::Opcode::Trap); return {};
    default: break;
  }
  if (intrinsic >= Intrinsic::ReduceAdd && intrinsic <= Intrinsic::ReduceFMax)
    return reduce(intrinsic);
  return map_lanes(lane_count(current_),
                   [&](std::uint32_t index) { return intrinsic_lane(intrinsic, index); });
}

Scalar DagBuilder::intrinsic_lane(Intrinsic intrinsic, std::uint32_t index) {
  const std::size_t count = context_.function().call(current_).argument_count;
  const Scalar a = lane(operand(1), index);
  const Scalar b = count > 1 ? lane(operand(2), index) : Scalar{};
  const Scalar c = count > 2 ? lane(operand(3), index) : Scalar{};
  const Kind kind = dag_.kind(a.low);
  const auto like_a = [&](NodeId node) { return Scalar{node, {}, a.bits}; };
  const auto magnitude = [&] { return dag_.binary(Op::FAnd, a.low, low_mask(a.bits - 1)); };
  switch (intrinsic) {
    case Intrinsic::Abs: return tricks_.absolute(a);
    case Intrinsic::SMin: return tricks_.choose(Predicate::Slt, a, b);
    case Intrinsic::SMax: return tricks_.choose(Predicate::Sgt, a, b);
    case Intrinsic::UMin: return tricks_.choose(Predicate::Ult, a, b);
    case Intrinsic::UMax: return tricks_.choose(Predicate::Ugt, a, b);
    case Intrinsic::SCmp: return tricks_.three_way_compare(true, a, b, lane_type_of(current_).bits);
    case Intrinsic::UCmp:
      return tricks_.three_way_compare(false, a, b, lane_type_of(current_).bits);
    case Intrinsic::Ctlz: return tricks_.count_zeros(true, a);
    case Intrinsic::Cttz: return tricks_.count_zeros(false, a);
    case Intrinsic::Ctpop: return tricks_.count_ones(a);
    case Intrinsic::Bswap: return tricks_.swap_bytes(a);
    case Intrinsic::BitReverse: return tricks_.reverse_bits(a);
    case Intrinsic::Fshl: return tricks_.funnel_shift(true, a, b, c);
    case Intrinsic::Fshr: return tricks_.funnel_shift(false, a, b, c);
    case Intrinsic::SAddSat: return tricks_.saturating(Opcode::Add, true, a, b);
    case Intrinsic::UAddSat: return tricks_.saturating(Opcode::Add, false, a, b);
    case Intrinsic::SSubSat: return tricks_.saturating(Opcode::Sub, true, a, b);
    case Intrinsic::USubSat: return tricks_.saturating(Opcode::Sub, false, a, b);
    case Intrinsic::PtrMask:
      return like_a(dag_.binary(Op::And, a.low, math_.resize(b, 64, true).low));
    case Intrinsic::Sqrt: return like_a(dag_.unary(Op::FSqrt, kind, a.low));
    case Intrinsic::Fabs: return like_a(magnitude());
    case Intrinsic::CopySign: {
      const NodeId sign = dag_.binary(Op::FAnd, b.low, math_.sign_bit(kind));
      return like_a(dag_.binary(Op::FXor, magnitude(), sign));
    }
    case Intrinsic::FMulAdd:
      return like_a(dag_.binary(Op::FAdd, dag_.binary(Op::FMul, a.low, b.low), c.low));
    case Intrinsic::IsFpClass:
      return Arithmetic::truth(tricks_.is_floating_class(a.low, dag_.unsigned_value(b.low)));
    default: break;
  }
  const ir::GlobalId callee = ir::direct_callee(context_.module, context_.function(), current_);
  return math_function(ir::math_function(context_.module.globals[callee].name), {a, b, c});
}

// Arguments that are absent are left out. The result has the type of the current instruction's
// lanes.
Scalar DagBuilder::math_function(std::string_view name, std::initializer_list<Scalar> arguments) {
  const std::string full_name = fmt::format("{}{}", name, arguments.begin()->bits == 32 ? "f" : "");
  const ir::TypeId result = context_.module.types.lane_type(context_[current_].type);
  return scalar_at(call_library(full_name, result, arguments), 0, lane_type_of(current_).bits);
}

// The result is a struct: all the values, then all the flags.
DagBuilder::Parts DagBuilder::checked_arithmetic(Opcode opcode, bool is_signed) {
  std::vector<NodeId> flags;
  const Parts values = map_lanes(lane_count(operand(1)), [&](std::uint32_t index) {
    const Scalar a = lane(operand(1), index);
    const auto checked = tricks_.with_overflow(opcode, is_signed, a, lane(operand(2), index));
    flags.push_back(checked.overflowed);
    return checked.value;
  });
  for (const NodeId flag : flags) parts_.push(flag);
  return parts_.since(values.first);
}

DagBuilder::Parts DagBuilder::reduce(Intrinsic intrinsic) {
  const auto join = [&](Scalar a, Scalar b) -> Scalar {
    switch (intrinsic) {
      case Intrinsic::ReduceAdd: return math_.binary(Opcode::Add, a, b);
      case Intrinsic::ReduceMul: return math_.binary(Opcode::Mul, a, b);
      case Intrinsic::ReduceAnd: return math_.binary(Opcode::And, a, b);
      case Intrinsic::ReduceOr: return math_.binary(Opcode::Or, a, b);
      case Intrinsic::ReduceXor: return math_.binary(Opcode::Xor, a, b);
      case Intrinsic::ReduceSMin: return tricks_.choose(Predicate::Slt, a, b);
      case Intrinsic::ReduceSMax: return tricks_.choose(Predicate::Sgt, a, b);
      case Intrinsic::ReduceUMin: return tricks_.choose(Predicate::Ult, a, b);
      case Intrinsic::ReduceUMax: return tricks_.choose(Predicate::Ugt, a, b);
      case Intrinsic::ReduceFAdd: return {dag_.binary(Op::FAdd, a.low, b.low), {}, a.bits};
      case Intrinsic::ReduceFMul: return {dag_.binary(Op::FMul, a.low, b.low), {}, a.bits};
      default: return math_function(intrinsic == Intrinsic::ReduceFMin ? "fmin" : "fmax", {a, b});
    }
  };
  // The floating-point sum and product take a starting value before the vector.
  const bool has_start = intrinsic == Intrinsic::ReduceFAdd || intrinsic == Intrinsic::ReduceFMul;
  const ValueId vector = operand(has_start ? 2 : 1);
  return map_lanes(1, [&](std::uint32_t) {
    Scalar result = lane(operand(1), 0);
    for (std::uint32_t index = has_start ? 0 : 1; index < lane_count(vector); ++index) {
      result = join(result, lane(vector, index));
    }
    return result;
  });
}

}  // namespace rootwalk::isel
