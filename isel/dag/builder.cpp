#include "isel/dag/builder.h"

#include <fmt/core.h>

#include <array>

namespace rootwalk::isel {

using ir::Opcode;

void DagBuilder::begin_dag() {
  ++dag_number_;
  parts_.clear();
}

DagBuilder::Parts DagBuilder::parts_of(ValueId value) {
  const bool is_constant = context_.is_constant(value);
  if (!is_constant && built_[value].dag == dag_number_) return built_[value].parts;

  // A relocated value is what the statepoint left in its register, so it is chained to that call.
  const bool is_just_relocated =
      !is_constant && context_[value].opcode == Opcode::GcRelocate &&
      dag_[dag_.last_call()].origin == context_.function().operands(value)[0];
  const NodeId chain = is_just_relocated ? dag_.last_call() : NodeId{};
  const std::vector<Part>& shape = context_.shape_of(value).parts;
  const std::uint32_t first = parts_.size();
  for (std::uint32_t index = 0; index < shape.size(); ++index) {
    parts_.push(is_constant ? dag_.leaf(shape[index].kind, context_.recipe_of(value, index))
                            : dag_.copy_from_register(
                                  shape[index], context_.virtual_of(value, index), value, chain));
  }
  if (!is_constant) built_[value] = {dag_number_, parts_.since(first)};
  return parts_.since(first);
}

DagBuilder::Parts DagBuilder::single(NodeId node) {
  parts_.push(node);
  return parts_.since(parts_.size() - 1);
}

void DagBuilder::define(ValueId value, Parts parts) {
  if (context_.values[value].is_exported) {
    const std::vector<Part>& shape = context_.shape_of(value).parts;
    const std::uint32_t first = parts_.size();
    for (std::uint32_t index = 0; index < parts.count; ++index) {
      const VirtualId target = context_.virtual_of(value, index);
      parts_.push(dag_.copy_to_register(part(parts, index), shape[index].kind, target));
    }
    parts = parts_.since(first);
  }
  built_[value] = {dag_number_, parts};
}

const ir::Type& DagBuilder::lane_type_of(ValueId value) const {
  const ir::Types& types = context_.module.types;
  return types[types.lane_type(context_.type_of(value))];
}

std::uint32_t DagBuilder::lane_count(ValueId value) const {
  const ir::Type& type = type_of(value);
  return type.kind == ir::TypeKind::Vector ? static_cast<std::uint32_t>(type.count) : 1;
}

Scalar DagBuilder::lane(ValueId value, std::uint32_t index) {
  const unsigned bits = lane_type_of(value).bits;
  if (type_of(value).kind != ir::TypeKind::Vector) index = 0;
  return scalar_at(parts_of(value), bits > 64 ? 2 * index : index, bits);
}

Scalar DagBuilder::scalar_at(Parts parts, std::uint32_t first_part, unsigned bits) {
  const NodeId high = bits > 64 ? math_.convert(part(parts, first_part + 1), Kind::I64) : NodeId{};
  return {part(parts, first_part), high, bits};
}

void DagBuilder::push(Scalar scalar) {
  parts_.push(scalar.low);
  if (scalar.is_wide()) parts_.push(math_.convert(scalar.high, integer_kind(scalar.bits - 64)));
}

void DagBuilder::unsupported(std::string_view what) const {
  throw Error(context_[current_].position, fmt::format("unsupported: {}", what));
}

bool DagBuilder::build(ValueId instruction) {
  if (context_.values[instruction].needs_no_code) return true;
  current_ = instruction;
  dag_.set_origin(instruction);
  switch (context_[instruction].opcode) {
    case Opcode::Call:
    case Opcode::Invoke: return build_call();
    case Opcode::Store: build_store(); break;
    case Opcode::Fence: machine_effect(machine::Opcode::Fence); break;
    case Opcode::Branch: build_branch(); break;
    case Opcode::Return: build_return(); break;
    case Opcode::Resume:
      if (parts_of(operand(0)).count == 0 || dag_.kind(node_of(operand(0))) != Kind::I64) {
        unsupported("`resume` of a value that does not begin with the exception's address");
      }
      call_library("_Unwind_Resume", ir::types::void_type, {{node_of(operand(0)), {}, 64}});
      machine_effect(machine::Opcode::Unreachable);
      break;
    case Opcode::Unreachable: machine_effect(machine::Opcode::Unreachable); break;
    case Opcode::Phi:
    case Opcode::LandingPad:
    case Opcode::Jump:
    case Opcode::Switch: break;  // See ControlFlow.
    default:
      define(instruction, compute());
      built_[instruction].packed = compute_packed();
      break;
  }
  return true;
}

// Branching on `a & b` is leaving early if not `a`, and then branching on `b`; so neither need be
// made into a number. Likewise for `a | b`.
void DagBuilder::build_branch() {
  const auto branch = [&](NodeId condition, int successor) {
    dag_.effect({.op = Op::Branch, .value = successor}, std::array{Input{condition}});
  };
  NodeId condition = node_of(operand(0));
  while ((dag_[condition].op == Op::And || dag_[condition].op == Op::Or) &&
         !dag_[condition].is_pinned && dag_[condition].last_call == dag_.last_call()) {
    const bool is_and = dag_[condition].op == Op::And;
    NodeId first = dag_.input(condition, 0);
    NodeId rest = dag_.input(condition, 1);
    if (dag_[first].op != Op::Compare) std::swap(first, rest);
    if (dag_[first].op != Op::Compare || dag_[first].last_call != dag_.last_call() ||
        dag_[rest].width > 1)
      break;
    branch(is_and ? dag_.binary(Op::Xor, first, 1) : first, is_and ? 1 : 0);
    condition = rest;
  }
  branch(condition, 0);
}

DagBuilder::Parts DagBuilder::compute() {
  const ir::Value& value = context_[current_];
  switch (value.opcode) {
    case Opcode::Alloca: return grow_stack();
    case Opcode::Load:
      return load(context_.shape_of(current_), node_of(operand(0)),
                  value.is_volatile || value.ordering > ir::Ordering::Unordered);
    case Opcode::GcRelocate: return reload_relocated();
    case Opcode::Freeze: return parts_of(operand(0));
    case Opcode::Select: return compute_select();
    case Opcode::BitCast: return bitcast();
    case Opcode::ExtractElement: return extract_element();
    case Opcode::InsertElement: return insert_element();
    case Opcode::ShuffleVector: return shuffle();
    case Opcode::ExtractValue: return extract_value();
    case Opcode::InsertValue: return insert_value();
    default:
      return map_lanes(lane_count(current_),
                       [&](std::uint32_t index) { return compute_lane(index); });
  }
}

Scalar DagBuilder::compute_lane(std::uint32_t index) {
  const ir::Value& value = context_[current_];
  if (value.opcode == Opcode::GetElementPtr) return compute_address(index);
  const Scalar a = lane(operand(0), index);
  if (value.opcode == Opcode::FNeg) {
    return {dag_.binary(Op::FXor, a.low, math_.sign_bit(dag_.kind(a.low))), {}, a.bits};
  }
  if (value.operands.count == 1) return compute_cast(a);

  const Scalar b = lane(operand(1), index);
  const auto floating = [&](Op op) { return Scalar{dag_.binary(op, a.low, b.low), {}, a.bits}; };
  switch (value.opcode) {
    case Opcode::FAdd: return floating(Op::FAdd);
    case Opcode::FSub: return floating(Op::FSub);
    case Opcode::FMul: return floating(Op::FMul);
    case Opcode::FDiv: return floating(Op::FDiv);
    case Opcode::FRem: return math_function("fmod", {a, b});
    case Opcode::FCmp:
      return Arithmetic::truth(math_.compare_floating(value.predicate, a.low, b.low));
    case Opcode::ICmp: return Arithmetic::truth(math_.compare(value.predicate, a, b));
    case Opcode::UDiv:
    case Opcode::SDiv:
    case Opcode::URem:
    case Opcode::SRem:
      if (a.is_wide()) unsupported("division of integers wider than 64 bits");
      break;
    // With no bits in common it is a sum, which an address can fold.
    case Opcode::Or:
      return math_.binary(value.disjoint && a.bits == 64 ? Opcode::Add : Opcode::Or, a, b);
    default: break;
  }
  return math_.binary(value.opcode, a, b);
}

Scalar DagBuilder::compute_cast(Scalar value) {
  const Opcode opcode = context_[current_].opcode;
  const unsigned bits = lane_type_of(current_).bits;
  const Kind kind = context_.shape_of(current_).parts.front().kind;
  const bool is_signed =
      opcode == Opcode::SExt || opcode == Opcode::SIToFP || opcode == Opcode::FPToSI;
  switch (opcode) {
    case Opcode::FPTrunc:
    case Opcode::FPExt: return {dag_.unary(Op::FloatToFloat, kind, value.low), {}, bits};
    case Opcode::UIToFP:
    case Opcode::SIToFP: {
      if (!value.is_wide()) return {math_.to_floating(value, kind, is_signed), {}, bits};
      const auto name =
          fmt::format("__float{}ti{}f", is_signed ? "" : "un", bits == 32 ? 's' : 'd');
      const ir::TypeId result = bits == 32 ? ir::types::f32 : ir::types::f64;
      return scalar_at(call_library(name, result, {math_.resize(value, 128, is_signed)}), 0, bits);
    }
    case Opcode::FPToUI:
    case Opcode::FPToSI: {
      if (bits <= 64) return math_.from_floating(value.low, bits, is_signed);
      const auto name =
          fmt::format("__fix{}{}fti", is_signed ? "" : "uns", value.bits == 32 ? 's' : 'd');
      const ir::TypeId result = context_.module.types.lane_type(context_[current_].type);
      return scalar_at(call_library(name, result, {value}), 0, bits);
    }
    // A cast to or from a reference is a copy, so that only the reference is ever relocated.
    case Opcode::PtrToInt:
      return math_.resize({math_.reinterpret(value.low, Kind::I64), {}, 64}, bits);
    case Opcode::IntToPtr:
    case Opcode::AddrSpaceCast:
      return {math_.reinterpret(math_.resize(value, 64).low, kind), {}, 64};
    default: return math_.resize(value, bits, is_signed);
  }
}

Scalar DagBuilder::compute_address(std::uint32_t lane_index) {
  const ir::Types& types = context_.module.types;
  ir::TypeId indexed = context_[current_].element_type;
  NodeId address = lane(operand(0), lane_index).low;
  std::uint64_t constant_bytes = 0;
  for (std::size_t at = 1; at < context_[current_].operands.count; ++at) {
    const NodeId index = math_.resize(lane(operand(at), lane_index), 64, true).low;
    if (at > 1 && types[indexed].kind == ir::TypeKind::Struct) {
      const std::uint64_t field = dag_.unsigned_value(index);
      constant_bytes += types.member_offset(indexed, field);
      indexed = types.member_type(indexed, field);
      continue;
    }
    if (at > 1) indexed = types[indexed].element;
    if (dag_.is_constant(index)) {
      constant_bytes += dag_.unsigned_value(index) * types[indexed].size;
    } else {
      address = dag_.binary(Op::Add, address, dag_.binary(Op::Mul, index, types[indexed].size));
    }
  }
  return {offset(address, constant_bytes), {}, 64};
}

DagBuilder::Parts DagBuilder::compute_select() {
  const Parts conditions = parts_of(operand(0));
  const Parts if_true = parts_of(operand(1));
  const Parts if_false = parts_of(operand(2));
  const std::uint32_t first = parts_.size();
  for (std::uint32_t index = 0; index < if_true.count; ++index) {
    const NodeId condition = part(conditions, index * conditions.count / if_true.count);
    parts_.push(dag_.select(condition, part(if_true, index), part(if_false, index)));
  }
  return parts_.since(first);
}

}  // namespace rootwalk::isel
