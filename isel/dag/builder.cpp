#include "isel/dag/builder.h"

#include <fmt/core.h>

#include <array>
#include <string>
#include <utility>

namespace rootwalk::isel {

// Values and their nodes.

void Builder::unsupported(std::string_view what) const {
  throw Error(instruction().position, fmt::format("unsupported: {}", what));
}

Parts Builder::parts_of(ValueId value) {
  const std::uint32_t first = mark();
  if (context.is_constant(value)) {
    const std::vector<Part>& shape = context.shape_of(value).parts;
    for (std::uint32_t index = 0; index < shape.size(); ++index) {
      push(dag.leaf(shape[index].kind, context.recipe_of(value, index)));
    }
    return since(first);
  }
  Built& built = built_[value];
  if (context.is_repeated(value)) {
    // What was built before a call can't be folded after it.
    const bool is_at_hand =
        built.dag == dag_number_ && dag.is_since_last_call(part(built.parts, 0));
    if (!is_at_hand) built = {dag_number_, repeat(value)};
    return built.parts;
  }
  if (built.dag == dag_number_ && (built.parts.count > 0 || !built.packed)) return built.parts;
  if (context.is_packed(value)) {
    const Packed packed = find_packed(value);
    return built.parts = hooks.unpack(*this, context.shape_of(value), packed);
  }

  // A relocated value is what the statepoint left in its register, so it is chained to that call.
  const bool is_just_relocated =
      context[value].opcode == ir::Opcode::GcRelocate &&
      dag[dag.last_call()].origin == context.function().operands(value)[0];
  const NodeId chain = is_just_relocated ? dag.last_call() : NodeId{};
  const std::vector<Part>& shape = context.shape_of(value).parts;
  for (std::uint32_t index = 0; index < shape.size(); ++index) {
    push(dag.copy_from_register(shape[index], context.virtual_of(value, index), value, chain));
  }
  built = {dag_number_, since(first)};
  return built.parts;
}

// The survey repeats two things: an address plus a constant, and a comparison with a constant.
Parts Builder::repeat(ValueId value) {
  const std::span<const ValueId> operands = context.function().operands(value);
  const Scalar first = scalar_of(operands[0]);
  dag.set_origin(value);
  const NodeId node = context[value].opcode == ir::Opcode::GetElementPtr
                          ? dag.offset(first.low, context.values[value].offset)
                          : math.compare(context[value].predicate, first, scalar_of(operands[1]));
  dag.set_origin(current_);
  return single(node);
}

NodeId Builder::cast_space(Op op, NodeId address, ValueId pointer) {
  if (!context.module.has_generic_addresses()) return address;
  const std::uint32_t space = context.module.types[lane_type_of(pointer)].address_space;
  return space == 0 ? address : dag.unary(op, Kind::I64, address, space);
}

void Builder::define(ValueId value, Parts parts) {
  built_[value] = {dag_number_, parts};
  if (!context.values[value].is_exported) return;
  if (context.is_packed(value)) {
    define(value, hooks.pack(*this, context.shape_of(value), parts));
  } else {
    built_[value].parts = leave_in_virtuals(value, parts);
  }
}

Parts Builder::leave_in_virtuals(ValueId value, Parts nodes) {
  const std::vector<Part>& shape = context.shape_of(value).parts;
  const std::uint32_t first = mark();
  for (std::uint32_t index = 0; index < nodes.count; ++index) {
    const Kind kind = context.is_packed(value) ? Kind::Bytes16 : shape[index].kind;
    push(dag.copy_to_register(part(nodes, index), kind, context.virtual_of(value, index)));
  }
  return since(first);
}

// A Scalar's high half is always an I64, but as a part it is only as wide as it has to be.
void Builder::push(Scalar scalar) {
  push(scalar.low);
  if (scalar.is_wide()) push(math.convert(scalar.high, integer_kind(scalar.bits - 64)));
}

std::uint32_t Builder::lane_count_of(ValueId value) const {
  const ir::Type& type = context.type_of(value);
  return type.kind == ir::TypeKind::Vector ? static_cast<std::uint32_t>(type.count) : 1;
}

Scalar Builder::lane(ValueId value, std::uint32_t index) {
  if (context.type_of(value).kind != ir::TypeKind::Vector) index = 0;
  const unsigned bits = lane_bits_of(value);
  const Parts parts = parts_of(value);
  if (bits <= 64) return {part(parts, index), {}, bits};
  return {part(parts, 2 * index), math.convert(part(parts, 2 * index + 1), Kind::I64), bits};
}

namespace {

using ir::Opcode;

// Arithmetic, comparisons, casts and addresses. Each does to every lane of a vector just what it
// does to a scalar.

// The value of an instruction with one operand, given how to compute a lane from that operand's.
template <class Compute>
Parts map_unary(Builder& builder, Compute compute) {
  return builder.map_lanes(builder.lane_count_of(builder.current()), [&](std::uint32_t lane) {
    return compute(builder.lane(builder.operand(0), lane));
  });
}

template <class Compute>
Parts map_binary(Builder& builder, Compute compute) {
  return builder.map_lanes(builder.lane_count_of(builder.current()), [&](std::uint32_t lane) {
    const Scalar a = builder.lane(builder.operand(0), lane);
    return compute(a, builder.lane(builder.operand(1), lane));
  });
}

// These two are for a lane of the current instruction's result.
unsigned result_bits(const Builder& builder) { return builder.lane_bits_of(builder.current()); }
Kind result_kind(Builder& builder) {
  return builder.context.shape_of(builder.current()).parts.front().kind;
}

void define_binary(Builder& builder, Op op) {
  const Parts result = map_binary(builder, [&](Scalar a, Scalar b) {
    if (a.is_wide() && info(op).has(OpInfo::divides)) {
      builder.unsupported("division of integers wider than 64 bits");
    }
    // With no bits in common `or` is a sum, which an address can fold.
    const bool is_sum = op == Op::Or && builder.instruction().disjoint && a.bits == 64;
    return builder.math.binary(is_sum ? Op::Add : op, a, b);
  });
  builder.define(builder.current(), result);
}

Parts build_floating_remainder(Builder& builder) {
  return map_binary(builder,
                    [&](Scalar a, Scalar b) { return call_math_function(builder, "fmod", a, b); });
}

Parts build_negation(Builder& builder) {
  return map_unary(builder, [&](Scalar a) {
    const NodeId sign = builder.math.sign_bit(result_kind(builder));
    return Scalar{builder.dag.binary(Op::FXor, a.low, sign), {}, a.bits};
  });
}

Parts build_compare(Builder& builder) {
  return map_binary(builder, [&](Scalar a, Scalar b) {
    return truth(builder.math.compare(builder.instruction().predicate, a, b));
  });
}

Parts build_resize(Builder& builder, Sign sign) {
  return map_unary(builder,
                   [&](Scalar a) { return builder.math.resize(a, result_bits(builder), sign); });
}

Parts build_floating_resize(Builder& builder) {
  return map_unary(builder, [&](Scalar a) {
    const NodeId resized = builder.dag.unary(Op::FloatToFloat, result_kind(builder), a.low);
    return Scalar{resized, {}, result_bits(builder)};
  });
}

// Integers of more than 64 bits are converted by the compiler's runtime library. Its names spell an
// i128 `ti`, a float `sf` and a double `df`.
const char* floating_mode(unsigned bits) { return bits == 32 ? "sf" : "df"; }

Parts build_integer_to_floating(Builder& builder, Sign sign) {
  const unsigned bits = result_bits(builder);
  return map_unary(builder, [&](Scalar a) {
    if (!a.is_wide())
      return Scalar{builder.math.to_floating(a, result_kind(builder), sign), {}, bits};
    const std::string name =
        fmt::format("__float{}ti{}", sign == Sign::Signed ? "" : "un", floating_mode(bits));
    const Scalar wide = builder.math.resize(a, 128, sign);
    return call_library(builder, name, {wide.low, wide.high},
                        builder.lane_type_of(builder.current()));
  });
}

Parts build_floating_to_integer(Builder& builder, Sign sign) {
  const unsigned bits = result_bits(builder);
  return map_unary(builder, [&](Scalar a) {
    if (bits <= 64) return builder.math.from_floating(a.low, bits, sign);
    const std::string name =
        fmt::format("__fix{}{}ti", sign == Sign::Signed ? "" : "uns", floating_mode(a.bits));
    return call_library(builder, name, {a.low}, builder.lane_type_of(builder.current()));
  });
}

// A cast to or from a reference is a copy, so that only the reference is ever relocated.
Parts build_from_pointer(Builder& builder) {
  Arithmetic& math = builder.math;
  return map_unary(builder, [&](Scalar a) {
    return math.resize({math.reinterpret(a.low, Kind::I64), {}, 64}, result_bits(builder));
  });
}

Parts build_to_pointer(Builder& builder) {
  Arithmetic& math = builder.math;
  return map_unary(builder, [&](Scalar a) {
    return Scalar{math.reinterpret(math.resize(a, 64).low, result_kind(builder)), {}, 64};
  });
}

Parts build_space_cast(Builder& builder) {
  return map_unary(builder, [&](Scalar a) {
    const NodeId generic = builder.cast_space(Op::ToGeneric, a.low, builder.operand(0));
    const NodeId cast = builder.cast_space(Op::FromGeneric, generic, builder.current());
    return Scalar{builder.math.reinterpret(cast, result_kind(builder)), {}, 64};
  });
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

Parts build_address(Builder& builder) {
  return builder.map_lanes(builder.lane_count_of(builder.current()),
                           [&](std::uint32_t lane) { return compute_address(builder, lane); });
}

// Leaving the block. The edges themselves are made afterwards (isel/blocks.cpp).

// Branching on `a & b` is leaving early if not `a`, and then branching on `b`; so neither need be
// made into a number. Likewise for `a | b`.
void build_branch(Builder& builder) {
  constexpr int if_true = 0;
  constexpr int if_false = 1;
  Dag& dag = builder.dag;
  const auto branch = [&](NodeId condition, int successor) {
    dag.add({.op = Op::Branch, .value = successor}, std::array{Input{condition}});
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
  builder.dag.add({.op = Op::Unreachable});
}

// Whether the current instruction gives a vector or stores one, or chooses a floating-point number.
bool may_be_packed(const Builder& builder) {
  if (builder.instruction().opcode == Opcode::Select &&
      builder.context.type_of(builder.current()).is_floating())
    return true;
  const bool is_store = builder.instruction().opcode == Opcode::Store;
  const ValueId value = is_store ? builder.operand(0) : builder.current();
  return builder.context.type_of(value).kind == ir::TypeKind::Vector;
}

// Returns false if control doesn't go on to the next instruction.
bool build_instruction(Builder& builder) {
  const auto define = [&](Parts parts) { builder.define(builder.current(), parts); };
  switch (builder.instruction().opcode) {
    case Opcode::Add: define_binary(builder, Op::Add); break;
    case Opcode::Sub: define_binary(builder, Op::Sub); break;
    case Opcode::Mul: define_binary(builder, Op::Mul); break;
    case Opcode::UDiv: define_binary(builder, Op::UDiv); break;
    case Opcode::SDiv: define_binary(builder, Op::SDiv); break;
    case Opcode::URem: define_binary(builder, Op::URem); break;
    case Opcode::SRem: define_binary(builder, Op::SRem); break;
    case Opcode::Shl: define_binary(builder, Op::Shl); break;
    case Opcode::LShr: define_binary(builder, Op::LShr); break;
    case Opcode::AShr: define_binary(builder, Op::AShr); break;
    case Opcode::And: define_binary(builder, Op::And); break;
    case Opcode::Or: define_binary(builder, Op::Or); break;
    case Opcode::Xor: define_binary(builder, Op::Xor); break;
    case Opcode::FAdd: define_binary(builder, Op::FAdd); break;
    case Opcode::FSub: define_binary(builder, Op::FSub); break;
    case Opcode::FMul: define_binary(builder, Op::FMul); break;
    case Opcode::FDiv: define_binary(builder, Op::FDiv); break;
    case Opcode::FRem: define(build_floating_remainder(builder)); break;
    case Opcode::FNeg: define(build_negation(builder)); break;
    case Opcode::ICmp:
    case Opcode::FCmp: define(build_compare(builder)); break;
    case Opcode::Select: define(build_select(builder)); break;
    case Opcode::Freeze: define(builder.parts_of(builder.operand(0))); break;

    case Opcode::Trunc:
    case Opcode::ZExt: define(build_resize(builder, Sign::Unsigned)); break;
    case Opcode::SExt: define(build_resize(builder, Sign::Signed)); break;
    case Opcode::FPTrunc:
    case Opcode::FPExt: define(build_floating_resize(builder)); break;
    case Opcode::UIToFP: define(build_integer_to_floating(builder, Sign::Unsigned)); break;
    case Opcode::SIToFP: define(build_integer_to_floating(builder, Sign::Signed)); break;
    case Opcode::FPToUI: define(build_floating_to_integer(builder, Sign::Unsigned)); break;
    case Opcode::FPToSI: define(build_floating_to_integer(builder, Sign::Signed)); break;
    case Opcode::PtrToInt: define(build_from_pointer(builder)); break;
    case Opcode::IntToPtr: define(build_to_pointer(builder)); break;
    case Opcode::AddrSpaceCast: define(build_space_cast(builder)); break;
    case Opcode::BitCast: define(build_bitcast(builder)); break;

    case Opcode::ExtractElement: define(build_extract_element(builder)); break;
    case Opcode::InsertElement: define(build_insert_element(builder)); break;
    case Opcode::ShuffleVector: define(build_shuffle(builder)); break;
    case Opcode::ExtractValue: define(build_extract_value(builder)); break;
    case Opcode::InsertValue: define(build_insert_value(builder)); break;

    case Opcode::Alloca: define(build_dynamic_alloca(builder)); break;
    case Opcode::GetElementPtr: define(build_address(builder)); break;
    case Opcode::Load: define(build_load(builder)); break;
    case Opcode::Store: build_store(builder); break;
    case Opcode::AtomicRmw: define(build_atomic_update(builder)); break;
    case Opcode::CmpXchg: define(build_compare_exchange(builder)); break;
    case Opcode::Fence: {
      const bool is_full = builder.instruction().ordering == ir::Ordering::SequentiallyConsistent;
      builder.dag.add({.op = is_full ? Op::Fence : Op::Barrier});
      break;
    }

    case Opcode::Call:
    case Opcode::Invoke: {
      const ir::Intrinsic intrinsic = inline_operation(builder.context, builder.current());
      if (intrinsic == ir::Intrinsic::None) return builder.hooks.build_call(builder);
      define(build_intrinsic(builder, intrinsic));
      break;
    }
    case Opcode::GcRelocate: define(build_reload(builder)); break;
    case Opcode::Branch: build_branch(builder); break;
    case Opcode::Return: builder.hooks.build_return(builder); break;
    case Opcode::Resume: build_resume(builder); break;
    case Opcode::Unreachable: builder.dag.add({.op = Op::Unreachable}); break;

    // These get their values from the entry, a statepoint or an edge,
    case Opcode::Parameter:
    case Opcode::GcResult:
    case Opcode::Phi:
    case Opcode::LandingPad:
    // and these are left to the target, which makes the edges.
    case Opcode::Jump:
    case Opcode::Switch: break;
  }
  return true;
}

}  // namespace

void Builder::build(std::span<const ValueId> instructions, bool with_parameters,
                    DagAccount* account) {
  dag.clear(account);
  parts_.clear();
  ++dag_number_;  // This makes all of `built_` out of date.
  if (built_.size() < context.values.size()) built_.resize(context.values.size());

  if (with_parameters) hooks.build_parameters(*this);
  for (const ValueId instruction : instructions) {
    const ValueInfo& info = context.values[instruction];
    if (info.needs_no_code || (info.repeated && !info.is_exported)) continue;
    current_ = instruction;
    dag.set_origin(instruction);
    if (context.packs_vectors && may_be_packed(*this) && hooks.build_packed(*this)) continue;
    if (!build_instruction(*this)) break;
  }
  dag.count_uses();
}

}  // namespace rootwalk::isel
