#include "isel/dag/builder/scalars.h"

#include <fmt/core.h>

#include <string>

#include "isel/dag/builder/library_calls.h"

namespace rootwalk::isel {
namespace {

using ir::Opcode;

// The runtime library's names spell an i128 `ti`, a float `sf` and a double `df`.
const char* floating_mode(unsigned bits) { return bits == 32 ? "sf" : "df"; }

Scalar integer_to_floating(Builder& builder, Scalar value, Sign sign) {
  const ir::TypeId type = builder.lane_type_of(builder.current());
  const unsigned bits = builder.lane_bits_of(builder.current());
  if (!value.is_wide()) return {builder.math.to_floating(value, whole_kind(type), sign), {}, bits};
  const std::string name =
      fmt::format("__float{}ti{}", sign == Sign::Signed ? "" : "un", floating_mode(bits));
  const Scalar wide = builder.math.resize(value, 128, sign);
  return call_library(builder, name, {wide.low, wide.high}, type);
}

Scalar floating_to_integer(Builder& builder, Scalar value, Sign sign) {
  const unsigned bits = builder.lane_bits_of(builder.current());
  if (bits <= 64) return builder.math.from_floating(value.low, bits, sign);
  const std::string name =
      fmt::format("__fix{}{}ti", sign == Sign::Signed ? "" : "uns", floating_mode(value.bits));
  return call_library(builder, name, {value.low}, builder.lane_type_of(builder.current()));
}

Scalar compute_unary(Builder& builder, Scalar a) {
  Arithmetic& math = builder.math;
  const unsigned bits = builder.lane_bits_of(builder.current());
  const Kind kind = builder.context.shape_of(builder.current()).parts.front().kind;
  switch (builder.instruction().opcode) {
    case Opcode::FNeg: return {builder.dag.binary(Op::FXor, a.low, math.sign_bit(kind)), {}, bits};
    case Opcode::FPTrunc:
    case Opcode::FPExt: return {builder.dag.unary(Op::FloatToFloat, kind, a.low), {}, bits};
    case Opcode::UIToFP: return integer_to_floating(builder, a, Sign::Unsigned);
    case Opcode::SIToFP: return integer_to_floating(builder, a, Sign::Signed);
    case Opcode::FPToUI: return floating_to_integer(builder, a, Sign::Unsigned);
    case Opcode::FPToSI: return floating_to_integer(builder, a, Sign::Signed);
    // A cast to or from a reference is a copy, so that only the reference is ever relocated.
    case Opcode::PtrToInt: return math.resize({math.reinterpret(a.low, Kind::I64), {}, 64}, bits);
    case Opcode::IntToPtr:
    case Opcode::AddrSpaceCast: return {math.reinterpret(math.resize(a, 64).low, kind), {}, 64};
    case Opcode::SExt: return math.resize(a, bits, Sign::Signed);
    default: return math.resize(a, bits);  // Trunc and ZExt.
  }
}

Scalar compute_binary(Builder& builder, Scalar a, Scalar b) {
  Arithmetic& math = builder.math;
  const ir::Value& value = builder.instruction();
  switch (value.opcode) {
    case Opcode::FAdd:
    case Opcode::FSub:
    case Opcode::FMul:
    case Opcode::FDiv:
      return {builder.dag.binary(operation_of(value.opcode), a.low, b.low), {}, a.bits};
    case Opcode::FRem: return call_math_function(builder, "fmod", a, b);
    case Opcode::FCmp: return truth(math.compare_floating(value.predicate, a.low, b.low));
    case Opcode::ICmp: return truth(math.compare(value.predicate, a, b));
    case Opcode::UDiv:
    case Opcode::SDiv:
    case Opcode::URem:
    case Opcode::SRem:
      if (a.is_wide()) builder.unsupported("division of integers wider than 64 bits");
      break;
    case Opcode::Or:
      // With no bits in common it is a sum, which an address can fold.
      if (value.disjoint && a.bits == 64) return math.binary(Opcode::Add, a, b);
      break;
    default: break;
  }
  return math.binary(value.opcode, a, b);
}

// The constant indices are added up and come last, where an addressing mode can take them.
Scalar compute_address(Builder& builder, std::uint32_t lane) {
  Dag& dag = builder.dag;
  const ir::Types& types = builder.context.module.types;
  ir::TypeId indexed = builder.instruction().element_type;
  NodeId address = builder.lane(builder.operand(0), lane).low;
  std::uint64_t constant_bytes = 0;
  for (std::size_t at = 1; at < builder.instruction().operands.count; ++at) {
    const Scalar written = builder.lane(builder.operand(at), lane);
    const NodeId index = builder.math.resize(written, 64, Sign::Signed).low;
    // The first index steps over whole values, and each later one goes inside.
    if (at > 1 && types[indexed].kind == ir::TypeKind::Struct) {
      const std::uint64_t field = dag.unsigned_value(index);
      constant_bytes += types.member_offset(indexed, field);
      indexed = types.member_type(indexed, field);
      continue;
    }
    if (at > 1) indexed = types[indexed].element;
    if (dag.is_constant(index)) {
      constant_bytes += dag.unsigned_value(index) * types[indexed].size;
    } else {
      address = dag.binary(Op::Add, address, dag.binary(Op::Mul, index, types[indexed].size));
    }
  }
  return {dag.offset(address, constant_bytes), {}, 64};
}

}  // namespace

Parts build_lane_by_lane(Builder& builder) {
  const ir::Value& value = builder.instruction();
  return builder.map_lanes(builder.lane_count_of(builder.current()), [&](std::uint32_t lane) {
    if (value.opcode == Opcode::GetElementPtr) return compute_address(builder, lane);
    const Scalar a = builder.lane(builder.operand(0), lane);
    if (value.operands.count == 1) return compute_unary(builder, a);
    return compute_binary(builder, a, builder.lane(builder.operand(1), lane));
  });
}

}  // namespace rootwalk::isel
