// Both sides of a call, as call lowering (isel/calls/lowering.h) has laid it out.

#include <algorithm>
#include <array>

#include "isel/calls/inline_calls.h"
#include "isel/calls/tail_call.h"
#include "isel/dag/builder.h"

namespace rootwalk::isel {

using Content = Piece::Content;
using machine::Role;

// From a value's parts to what one register carries.
NodeId DagBuilder::pack(const Piece& piece, ir::TypeId type, Parts parts) {
  const auto shape =
      std::span(context_.shapes[type].parts).subspan(piece.first_part, piece.part_count);
  if (piece.content == Content::Lanes) {
    const Words words = to_words({parts.first + piece.first_part, piece.part_count}, shape);
    const NodeId low = math_.reinterpret(words[0], Kind::F64);
    return words.size() == 1
               ? low
               : dag_.binary(Op::JoinHalves, low, math_.reinterpret(words[1], Kind::F64));
  }
  const NodeId node = part(parts, piece.first_part);
  if (piece.content != Content::SignedPart || shape[0].fills_register()) return node;
  return math_.resize({node, {}, shape[0].bits}, bits_of(piece.kind), true).low;
}

// The reverse. Pushes the parts. Nothing is assumed of the bits above a narrow integer.
void DagBuilder::unpack(const Piece& piece, ir::TypeId type, NodeId node) {
  const auto shape =
      std::span(context_.shapes[type].parts).subspan(piece.first_part, piece.part_count);
  if (piece.content == Content::Lanes) {
    const NodeId low = dag_.unary(Op::MoveBits, Kind::I64, node);
    const NodeId high =
        dag_.unary(Op::MoveBits, Kind::I64, dag_.unary(Op::HighHalf, Kind::F64, node));
    push_from_words({low, high}, shape);
  } else {
    parts_.push(math_.wrap({node, {}, shape[0].bits}).low);
  }
}

void DagBuilder::build_parameters() {
  const std::vector<Piece>& pieces = lowering_.own_layout().arguments;
  const std::vector<Passed>& parameters = lowering_.own_description().arguments;
  const auto origin_of = [](const Piece& piece) {
    return piece.content == Content::ResultAddress ? ValueId{} : ValueId{piece.argument};
  };

  const NodeId entry = machine_effect(machine::Opcode::Entry);
  std::vector<NodeId> arrived(pieces.size());
  for (std::size_t index = 0; index < pieces.size(); ++index) {
    const Piece& piece = pieces[index];
    dag_.set_origin(origin_of(piece));
    if (piece.place.is_register()) arrived[index] = dag_.result(piece.kind, entry, piece.place.reg);
  }

  std::uint32_t first = parts_.size();
  for (std::size_t index = 0; index < pieces.size(); ++index) {
    const Piece& piece = pieces[index];
    const ValueId parameter = origin_of(piece);
    dag_.set_origin(parameter);
    if (piece.content == Content::Copy) continue;  // It is its address in the frame.
    if (piece.content == Content::ResultAddress) {
      dag_.copy_to_register(arrived[index], Kind::I64, context_.result_address);
      continue;
    }
    if (!piece.place.is_register()) {
      const SlotId slot = context_.add_incoming_slot(piece.place.offset, piece.size, parameter);
      arrived[index] = dag_.load(piece.kind, frame_address(slot), piece.size);
    }
    unpack(piece, parameters[piece.argument].type, arrived[index]);
    if (index + 1 == pieces.size() || pieces[index + 1].argument != piece.argument) {
      define(parameter, parts_.since(first));
      first = parts_.size();
    }
  }
}

void DagBuilder::build_return() {
  const CallLayout& layout = lowering_.own_layout();
  const ir::TypeId type = lowering_.own_description().result.type;
  const Parts parts = context_[current_].operands.count > 0 ? parts_of(operand(0)) : Parts{};
  call_inputs_.clear();
  for (const Piece& piece : layout.results) {
    call_inputs_.push_back({pack(piece, type, parts), Role::Source, piece.place.reg});
  }
  if (context_.result_address) {
    const NodeId address =
        dag_.copy_from_register({Kind::I64, 64}, context_.result_address, {}, {});
    if (layout.has_result_in_memory) store(context_.shapes[type], parts, address);
    call_inputs_.push_back({address, Role::Source, Convention::result_address_register});
  }
  machine_effect(machine::Opcode::Return, Kind::None, call_inputs_);
}

bool DagBuilder::build_call() {
  const ir::Function& function = context_.function();
  if (const auto intrinsic = inline_operation(context_, current_);
      intrinsic != ir::Intrinsic::None) {
    define(current_, compute_intrinsic(intrinsic));
    return true;
  }

  const ir::CallOperands operands = function.call_operands(current_);
  arguments_.clear();
  for (const ValueId argument : operands.arguments) arguments_.push_back(parts_of(argument));
  const CallDescription& description = lowering_.describe_call(current_);
  Outgoing outgoing{description, lowering_.lay_out(description), arguments_,
                    lowering_.machine_call(current_)};
  if (!outgoing.call.callee && outgoing.call.patch_bytes == 0)
    outgoing.callee = node_of(operands.callee);
  outgoing.is_tail = is_tail_call(context_, lowering_, current_, description, outgoing.layout);

  const Parts result = call(outgoing);
  if (outgoing.is_tail) return false;
  if (ir::intrinsic_of(context_.module, function, current_) == ir::Intrinsic::Deoptimize) {
    machine_effect(machine::Opcode::Unreachable);
    return false;
  }
  if (function.is_statepoint(current_)) {
    define_projections(result);
  } else {
    define(current_, result);
  }
  return true;
}

DagBuilder::Parts DagBuilder::call_library(std::string_view name, ir::TypeId result,
                                           std::initializer_list<Scalar> arguments) {
  CallDescription description{.result = {result}};
  std::vector<Parts> parts;
  for (const Scalar& argument : arguments) {
    for (const NodeId node : {argument.low, argument.high}) {
      if (!node) continue;
      const bool is_short = size_of(dag_.kind(node)) == 4;
      const bool is_floating = bank_of(dag_.kind(node)) == machine::Bank::Sse;
      description.arguments.push_back({is_floating ? (is_short ? ir::types::f32 : ir::types::f64)
                                                   : (is_short ? ir::types::i32 : ir::types::i64)});
      parts.push_back(single(node));
    }
  }
  return call({description,
               library_lowering_.lay_out(description),
               parts,
               {.callee = context_.library_symbol(name)}});
}

// A tail call's stack arguments replace this function's own, which have all been loaded by now.
NodeId DagBuilder::argument_address(const Outgoing& outgoing, const Piece& piece) {
  if (!outgoing.is_tail) return dag_.outgoing_address(piece.place.offset);
  return frame_address(context_.add_incoming_slot(piece.place.offset, piece.size, {}));
}

// These come before the other arguments, because a large copy is itself a call.
void DagBuilder::copy_byval_arguments(const Outgoing& outgoing) {
  std::vector<std::pair<const Piece*, NodeId>> copies;
  for (const Piece& piece : outgoing.layout.arguments) {
    if (piece.content != Content::Copy) continue;
    NodeId source = part(outgoing.arguments[piece.argument], 0);
    if (outgoing.is_tail) {  // The source may be among the arguments that are about to be replaced.
      const NodeId aside =
          frame_address(context_.add_slot(machine::SlotKind::Local, piece.size, 16, current_));
      copy_memory(aside, source, dag_.constant(Kind::I64, piece.size), false);
      source = aside;
    }
    std::uint32_t& alignment = context_.out().frame.alignment;
    alignment =
        std::max(alignment, outgoing.description.arguments[piece.argument].attributes.alignment);
    copies.emplace_back(&piece, source);
  }
  for (const auto& [piece, source] : copies) {
    copy_memory(argument_address(outgoing, *piece), source, dag_.constant(Kind::I64, piece->size),
                false);
  }
}

DagBuilder::Parts DagBuilder::call(const Outgoing& outgoing) {
  const CallLayout& layout = outgoing.layout;
  const ir::TypeId result_type = outgoing.description.result.type;
  machine::Call call = outgoing.call;
  machine::Frame& frame = context_.out().frame;
  if (!outgoing.is_tail)
    frame.outgoing_bytes = std::max(frame.outgoing_bytes, align_up(layout.stack_bytes, 16));

  NodeId result_address;
  if (layout.has_result_in_memory && outgoing.is_tail) {
    result_address = dag_.copy_from_register({Kind::I64, 64}, context_.result_address, {}, {});
  } else if (layout.has_result_in_memory) {
    const std::uint64_t size = context_.module.types[result_type].size;
    result_address = frame_address(context_.add_slot(machine::SlotKind::Local, size, 16, current_));
  }

  copy_byval_arguments(outgoing);
  call_inputs_.clear();
  for (const Piece& piece : layout.arguments) {
    if (piece.content == Content::Copy) continue;
    const NodeId value = piece.content == Content::ResultAddress
                             ? result_address
                             : pack(piece, outgoing.description.arguments[piece.argument].type,
                                    outgoing.arguments[piece.argument]);
    if (piece.place.is_register()) {
      call_inputs_.push_back({value, Role::Source, piece.place.reg});
    } else {
      dag_.store(value, argument_address(outgoing, piece), size_of(dag_.kind(value)));
    }
  }
  if (layout.sse_count_place.is_register()) {
    call_inputs_.push_back(
        {dag_.constant(Kind::I32, layout.sse_count), Role::Source, layout.sse_count_place.reg});
  }
  if (outgoing.callee)
    call_inputs_.push_back({outgoing.callee, Role::Callee, layout.callee_register});

  const bool is_transition = (call.flags & ir::gc_transition_flag) != 0;
  if (call.has_record) {
    store_recorded_values();
    add_recorded_operands(call, layout.results.size());
  }
  const NodeId start = is_transition ? build_transition({}) : NodeId{};
  const machine::Instruction instruction{
      .opcode = outgoing.is_tail ? machine::Opcode::TailCall : machine::Opcode::Call,
      .call = context_.out().calls.add(call)};
  const NodeId node =
      dag_.effect({.op = Op::Machine, .glue = start, .instruction = instruction}, call_inputs_);
  if (outgoing.is_tail) return {};
  for (const Piece& piece : layout.results) dag_.result(piece.kind, node, piece.place.reg);
  if (is_transition) build_transition(node);

  if (layout.has_result_in_memory) return load(context_.shapes[result_type], result_address);
  const std::uint32_t first = parts_.size();
  for (std::uint32_t index = 0; index < layout.results.size(); ++index) {
    unpack(layout.results[index], result_type, NodeId{node.index + 1 + index});
  }
  return parts_.since(first);
}

}  // namespace rootwalk::isel
