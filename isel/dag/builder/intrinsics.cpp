#include "isel/dag/builder/intrinsics.h"

#include <array>
#include <vector>

#include "isel/dag/bit_tricks.h"
#include "isel/dag/builder/library_calls.h"
#include "isel/dag/builder/memory.h"

namespace rootwalk::isel {
namespace {

using ir::Intrinsic;
using ir::Opcode;
using ir::Predicate;
using enum Sign;

// `a`, `b` and `c` are one lane of each argument, as far as there are any.
Scalar compute_lane(Builder& builder, Intrinsic intrinsic, Scalar a, Scalar b, Scalar c) {
  Dag& dag = builder.dag;
  Arithmetic& math = builder.math;
  BitTricks tricks(dag, math);
  const unsigned result_bits = builder.lane_bits_of(builder.current());
  const auto result = [&](NodeId node) { return Scalar{node, {}, result_bits}; };
  const auto magnitude = [&] { return dag.binary(Op::FAnd, a.low, low_mask(a.bits - 1)); };
  switch (intrinsic) {
    case Intrinsic::Abs: return tricks.absolute(a);
    case Intrinsic::SMin: return tricks.choose(Predicate::Slt, a, b);
    case Intrinsic::SMax: return tricks.choose(Predicate::Sgt, a, b);
    case Intrinsic::UMin: return tricks.choose(Predicate::Ult, a, b);
    case Intrinsic::UMax: return tricks.choose(Predicate::Ugt, a, b);
    case Intrinsic::SCmp: return tricks.three_way_compare(Signed, a, b, result_bits);
    case Intrinsic::UCmp: return tricks.three_way_compare(Unsigned, a, b, result_bits);
    case Intrinsic::Ctlz: return tricks.count_zeros(Side::Left, a);
    case Intrinsic::Cttz: return tricks.count_zeros(Side::Right, a);
    case Intrinsic::Ctpop: return tricks.count_ones(a);
    case Intrinsic::Bswap: return tricks.swap_bytes(a);
    case Intrinsic::BitReverse: return tricks.reverse_bits(a);
    case Intrinsic::Fshl: return tricks.funnel_shift(Side::Left, a, b, c);
    case Intrinsic::Fshr: return tricks.funnel_shift(Side::Right, a, b, c);
    case Intrinsic::SAddSat: return tricks.saturating(Opcode::Add, Signed, a, b);
    case Intrinsic::UAddSat: return tricks.saturating(Opcode::Add, Unsigned, a, b);
    case Intrinsic::SSubSat: return tricks.saturating(Opcode::Sub, Signed, a, b);
    case Intrinsic::USubSat: return tricks.saturating(Opcode::Sub, Unsigned, a, b);
    case Intrinsic::PtrMask:
      return result(dag.binary(Op::And, a.low, math.resize(b, 64, Signed).low));
    case Intrinsic::Sqrt: return result(dag.unary(Op::FSqrt, dag.kind(a.low), a.low));
    case Intrinsic::Fabs: return result(magnitude());
    case Intrinsic::CopySign: {
      const NodeId sign = dag.binary(Op::FAnd, b.low, math.sign_bit(dag.kind(a.low)));
      return result(dag.binary(Op::FXor, magnitude(), sign));
    }
    case Intrinsic::FMulAdd:
      return result(dag.binary(Op::FAdd, dag.binary(Op::FMul, a.low, b.low), c.low));
    case Intrinsic::IsFpClass:
      return result(tricks.is_floating_class(a.low, dag.unsigned_value(b.low)));
    default: break;
  }
  const ir::Module& module = builder.context.module;
  const ir::GlobalId callee =
      ir::direct_callee(module, builder.context.function(), builder.current());
  return call_math_function(builder, ir::math_function(module.globals[callee].name), a, b, c);
}

Parts build_lanes(Builder& builder, Intrinsic intrinsic) {
  const std::size_t count = builder.context.function().call(builder.current()).argument_count;
  return builder.map_lanes(builder.lane_count_of(builder.current()), [&](std::uint32_t lane) {
    std::array<Scalar, 3> arguments;
    for (std::size_t index = 0; index < count && index < arguments.size(); ++index) {
      arguments[index] = builder.lane(builder.argument(index), lane);
    }
    return compute_lane(builder, intrinsic, arguments[0], arguments[1], arguments[2]);
  });
}

// The result is a struct: all the values, then all the flags.
Parts build_with_overflow(Builder& builder, Opcode opcode, Sign sign) {
  BitTricks tricks(builder.dag, builder.math);
  std::vector<NodeId> flags;
  const std::uint32_t count = builder.lane_count_of(builder.argument(0));
  const Parts values = builder.map_lanes(count, [&](std::uint32_t lane) {
    const Scalar a = builder.lane(builder.argument(0), lane);
    const Scalar b = builder.lane(builder.argument(1), lane);
    const auto [value, overflowed] = tricks.with_overflow(opcode, sign, a, b);
    flags.push_back(overflowed);
    return value;
  });
  for (const NodeId flag : flags) builder.push(flag);
  return builder.since(values.first);
}

Scalar reduce_two(Builder& builder, Intrinsic intrinsic, Scalar a, Scalar b) {
  Arithmetic& math = builder.math;
  BitTricks tricks(builder.dag, math);
  switch (intrinsic) {
    case Intrinsic::ReduceAdd: return math.binary(Opcode::Add, a, b);
    case Intrinsic::ReduceMul: return math.binary(Opcode::Mul, a, b);
    case Intrinsic::ReduceAnd: return math.binary(Opcode::And, a, b);
    case Intrinsic::ReduceOr: return math.binary(Opcode::Or, a, b);
    case Intrinsic::ReduceXor: return math.binary(Opcode::Xor, a, b);
    case Intrinsic::ReduceSMin: return tricks.choose(Predicate::Slt, a, b);
    case Intrinsic::ReduceSMax: return tricks.choose(Predicate::Sgt, a, b);
    case Intrinsic::ReduceUMin: return tricks.choose(Predicate::Ult, a, b);
    case Intrinsic::ReduceUMax: return tricks.choose(Predicate::Ugt, a, b);
    case Intrinsic::ReduceFAdd: return {builder.dag.binary(Op::FAdd, a.low, b.low), {}, a.bits};
    case Intrinsic::ReduceFMul: return {builder.dag.binary(Op::FMul, a.low, b.low), {}, a.bits};
    case Intrinsic::ReduceFMin: return call_math_function(builder, "fmin", a, b);
    default: return call_math_function(builder, "fmax", a, b);
  }
}

// The floating-point sum and product take a starting value before the vector. The others start from
// its first lane.
Parts build_reduction(Builder& builder, Intrinsic intrinsic) {
  const bool has_start = intrinsic == Intrinsic::ReduceFAdd || intrinsic == Intrinsic::ReduceFMul;
  const ValueId vector = builder.argument(has_start ? 1 : 0);
  Scalar result = builder.lane(builder.argument(0), 0);
  for (std::uint32_t lane = has_start ? 0 : 1; lane < builder.lane_count_of(vector); ++lane) {
    result = reduce_two(builder, intrinsic, result, builder.lane(vector, lane));
  }
  return builder.single(result);
}

void build_memory_intrinsic(Builder& builder, Intrinsic intrinsic) {
  const NodeId target = builder.node_of(builder.argument(0));
  const NodeId source = builder.node_of(builder.argument(1));
  const NodeId size = builder.math.resize(builder.scalar_of(builder.argument(2)), 64).low;
  if (intrinsic == Intrinsic::Memset) return set_memory(builder, target, source, size);
  const Overlap overlap = intrinsic == Intrinsic::Memmove ? Overlap::Possible : Overlap::None;
  copy_memory(builder, target, source, size, overlap);
}

// The table holds 32-bit distances from its own start.
Parts build_load_relative(Builder& builder) {
  Dag& dag = builder.dag;
  const NodeId table = builder.node_of(builder.argument(0));
  const auto from_table = [&](Scalar bytes) {
    return dag.binary(Op::Add, table, builder.math.resize(bytes, 64, Signed).low);
  };
  const NodeId entry = from_table(builder.scalar_of(builder.argument(1)));
  return builder.single(from_table({dag.load(Kind::I32, entry, 4), {}, 32}));
}

void build_stack_restore(Builder& builder) {
  builder.context.out().frame.is_dynamic = true;
  const Input saved{builder.node_of(builder.argument(0))};
  builder.dag.machine_effect(machine::Opcode::RestoreStack, Kind::None, std::array{saved});
}

// A marker needs no code. If it has a result, any value will do.
Parts build_marker(Builder& builder) {
  if (builder.context.shape_of(builder.current()).parts.empty()) return {};
  return builder.parts_of(builder.context.module.zero(builder.instruction().type));
}

}  // namespace

Parts build_intrinsic(Builder& builder, Intrinsic intrinsic) {
  switch (intrinsic) {
    case Intrinsic::GetPointerBase:
    case Intrinsic::GetPointerOffset:
      throw Error(builder.instruction().position,
                  "only `rewrite-statepoints`, in a function with a `gc` attribute, can tell a "
                  "pointer's base");
    case Intrinsic::Memcpy:
    case Intrinsic::Memmove:
    case Intrinsic::Memset: build_memory_intrinsic(builder, intrinsic); return {};
    case Intrinsic::LifetimeStart:
    case Intrinsic::LifetimeEnd:
    case Intrinsic::InvariantStart:
    case Intrinsic::InvariantEnd:
    case Intrinsic::Assume:
    case Intrinsic::Marker: return build_marker(builder);
    case Intrinsic::Expect: return builder.parts_of(builder.argument(0));
    case Intrinsic::SAddOverflow: return build_with_overflow(builder, Opcode::Add, Signed);
    case Intrinsic::UAddOverflow: return build_with_overflow(builder, Opcode::Add, Unsigned);
    case Intrinsic::SSubOverflow: return build_with_overflow(builder, Opcode::Sub, Signed);
    case Intrinsic::USubOverflow: return build_with_overflow(builder, Opcode::Sub, Unsigned);
    case Intrinsic::SMulOverflow: return build_with_overflow(builder, Opcode::Mul, Signed);
    case Intrinsic::UMulOverflow: return build_with_overflow(builder, Opcode::Mul, Unsigned);
    case Intrinsic::LoadRelative: return build_load_relative(builder);
    case Intrinsic::StackSave:
      return builder.single(builder.dag.machine_effect(machine::Opcode::SaveStack, Kind::I64));
    case Intrinsic::StackRestore: build_stack_restore(builder); return {};
    case Intrinsic::Trap: builder.dag.machine_effect(machine::Opcode::Trap); return {};
    case Intrinsic::DebugTrap: builder.dag.machine_effect(machine::Opcode::Breakpoint); return {};
    default: break;
  }
  const bool is_reduction = intrinsic >= Intrinsic::ReduceAdd && intrinsic <= Intrinsic::ReduceFMax;
  return is_reduction ? build_reduction(builder, intrinsic) : build_lanes(builder, intrinsic);
}

}  // namespace rootwalk::isel
