#include "isel/dag/builder/calls.h"

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include "isel/calls/tail_call.h"
#include "isel/dag/builder/bit_layout.h"
#include "isel/dag/builder/memory.h"
#include "isel/dag/builder/statepoints.h"
#include "isel/statepoints/locations.h"

namespace rootwalk::isel {
namespace {

using Content = Piece::Content;
using machine::Role;

std::span<const Part> shape_of(Builder& builder, const Piece& piece, ir::TypeId type) {
  return std::span(builder.context.shapes[type].parts).subspan(piece.first_part, piece.part_count);
}

// The same, with each lane where the convention wants it in the register.
std::vector<Part> lanes_of(const Piece& piece, std::span<const Part> shape) {
  std::vector<Part> lanes(shape.begin(), shape.end());
  for (std::uint32_t lane = 0; lane < lanes.size(); ++lane) {
    lanes[lane].bit_offset = lane * piece.lane_bits;
  }
  return lanes;
}

// From a value's parts to what one register, or one place on the stack, carries.
NodeId make_piece(Builder& builder, const Piece& piece, ir::TypeId type, Parts value) {
  const std::span<const Part> shape = shape_of(builder, piece, type);
  if (piece.content == Content::Lanes) {
    return pack_lanes(builder, {value.first + piece.first_part, piece.part_count},
                      lanes_of(piece, shape));
  }
  const NodeId node = builder.part(value, piece.first_part);
  if (piece.content != Content::SignedPart || shape[0].fills_register()) return node;
  return builder.math.resize({node, {}, shape[0].bits}, bits_of(piece.kind), Sign::Signed).low;
}

// The reverse. Nothing is assumed of the bits above a narrow integer.
void push_parts_of_piece(Builder& builder, const Piece& piece, ir::TypeId type, NodeId node) {
  const std::span<const Part> shape = shape_of(builder, piece, type);
  if (piece.content == Content::Lanes)
    return push_unpacked_lanes(builder, node, lanes_of(piece, shape));
  builder.push(builder.math.wrap({node, {}, shape[0].bits}).low);
}

// Where this function's caller wants a result that goes through memory.
NodeId own_result_address(Builder& builder) {
  return builder.dag.copy_from_register({Kind::I64, 64}, builder.context.result_address);
}

class CallBuilder {
 public:
  explicit CallBuilder(Builder& builder)
      : builder_(builder),
        context_(builder.context),
        dag_(builder.dag),
        arguments_(builder.call_arguments),
        operands_(builder.call_operands),
        call_(builder.current()),
        description_(builder.lowering.describe_call(call_)),
        layout_(builder.lowering.lay_out(description_)),
        statepoint_(builder.plan.find(call_)) {}

  bool build() {
    const ir::Function& function = context_.function();
    const ir::CallOperands operands = function.call_operands(call_);
    arguments_.clear();
    for (const ValueId value : operands.arguments) arguments_.push_back(builder_.parts_of(value));
    is_tail_ = decide_tail_call(context_, builder_.lowering, call_, description_, layout_);
    machine::Call call = builder_.lowering.machine_call(call_, layout_, is_tail_);
    const NodeId callee = is_indirect(call) ? builder_.node_of(operands.callee) : NodeId{};

    find_room_for_result();
    copy_byval_arguments();
    pass_arguments();
    if (callee) operands_.push_back({callee, Role::Callee, layout_.callee_register});
    if (statepoint_) {
      store_recorded_values(builder_, *statepoint_);
      list_locations(context_, *statepoint_, layout_.results.size() + operands_.size(), call);
      add_recorded_operands(builder_, *statepoint_, operands_);
    }
    const NodeId node = add_call_node(call);
    if (is_tail_) return false;

    if (ir::intrinsic_of(context_.module, function, call_) == ir::Intrinsic::Deoptimize) {
      dag_.machine_effect(machine::Opcode::Unreachable);
      return false;
    }
    if (function.is_statepoint(call_)) {
      define_results(builder_, *statepoint_, receive_result(node));
    } else {
      builder_.define(call_, receive_result(node));
    }
    return true;
  }

 private:
  NodeId add_local(std::uint64_t size) {
    return dag_.frame_address(context_.add_local(size, machine::stack_alignment, call_));
  }

  // If it comes back through memory. A tail call uses what this function's own caller reserved.
  void find_room_for_result() {
    if (!layout_.has_result_in_memory) return;
    result_address_ = is_tail_ ? own_result_address(builder_)
                               : add_local(context_.module.types[description_.result.type].size);
  }

  // A tail call's stack arguments replace this function's own, which have all been loaded by now.
  NodeId address_on_stack(const Piece& piece) {
    if (!is_tail_) return dag_.outgoing_address(piece.place.offset);
    const std::int32_t offset = builder_.lowering.offset_in_tail_call(layout_, piece);
    return dag_.frame_address(context_.add_incoming_slot(offset, piece.size, {}));
  }

  // These come before the other arguments, because a large copy is itself a call.
  void copy_byval_arguments() {
    std::vector<std::pair<const Piece*, NodeId>> copies;
    for (const Piece& piece : layout_.arguments) {
      if (piece.content != Content::Copy) continue;
      NodeId source = builder_.part(arguments_[piece.argument], 0);
      if (is_tail_) {  // The source may be among the arguments that are about to be replaced.
        const NodeId aside = add_local(piece.size);
        copy_memory(builder_, aside, source, dag_.constant(Kind::I64, piece.size), Overlap::None);
        source = aside;
      }
      std::uint32_t& alignment = context_.out().frame.alignment;
      alignment = std::max(alignment, description_.arguments[piece.argument].attributes.alignment);
      copies.emplace_back(&piece, source);
    }
    for (const auto& [piece, source] : copies) {
      const NodeId target = address_on_stack(*piece);
      copy_memory(builder_, target, source, dag_.constant(Kind::I64, piece->size), Overlap::None);
    }
  }

  // Stores those that go on the stack, and makes operands of those that go in registers.
  void pass_arguments() {
    operands_.clear();
    for (const Piece& piece : layout_.arguments) {
      if (piece.content == Content::Copy) continue;
      NodeId value = result_address_;
      if (piece.content != Content::ResultAddress) {
        const ir::TypeId type = description_.arguments[piece.argument].type;
        value = make_piece(builder_, piece, type, arguments_[piece.argument]);
      }
      if (piece.place.is_register()) {
        operands_.push_back({value, Role::Source, piece.place.reg});
      } else {
        dag_.store(value, address_on_stack(piece), size_of(dag_.kind(value)));
      }
    }
    if (layout_.sse_count) {
      const NodeId count = dag_.constant(Kind::I32, *layout_.sse_count);
      operands_.push_back({count, Role::Source, Convention::sse_count_register});
    }
  }

  // The nodes of its results come straight after it.
  NodeId add_call_node(const machine::Call& call) {
    const bool is_transition = (call.flags & ir::gc_transition_flag) != 0;
    const NodeId start = is_transition ? start_transition(builder_) : NodeId{};
    const machine::Instruction instruction{
        .opcode = is_tail_ ? machine::Opcode::TailCall : machine::Opcode::Call,
        .call = context_.out().calls.add(call)};
    const NodeId node =
        dag_.effect({.op = Op::Machine, .glue = start, .instruction = instruction}, operands_);
    if (is_tail_) return node;
    for (const Piece& piece : layout_.results) dag_.result(piece.kind, node, piece.place.reg);
    if (is_transition) end_transition(builder_, node);
    return node;
  }

  Parts receive_result(NodeId call) {
    const ir::TypeId type = description_.result.type;
    if (result_address_) return load_value(builder_, context_.shapes[type], result_address_);
    const std::uint32_t first = builder_.mark();
    for (std::uint32_t index = 0; index < layout_.results.size(); ++index) {
      push_parts_of_piece(builder_, layout_.results[index], type, NodeId{call.index + 1 + index});
    }
    return builder_.since(first);
  }

  Builder& builder_;
  Context& context_;
  Dag& dag_;
  std::vector<Parts>& arguments_;
  std::vector<Input>& operands_;
  ValueId call_;
  const CallDescription& description_;
  const CallLayout& layout_;
  const Statepoint* statepoint_;  // Null if the call gets no record.
  bool is_tail_ = false;
  NodeId result_address_;  // If the result comes back through memory.
};

}  // namespace

void build_parameters(Builder& builder) {
  Dag& dag = builder.dag;
  const std::vector<Piece>& pieces = builder.lowering.own_layout().arguments;
  const std::vector<Passed>& parameters = builder.lowering.own_description().arguments;
  const auto parameter_of = [](const Piece& piece) {
    return piece.content == Content::ResultAddress ? ValueId{} : ValueId{piece.argument};
  };

  // What arrives in registers is a result of the entry node, and must come straight after it.
  const NodeId entry = dag.machine_effect(machine::Opcode::Entry);
  std::vector<NodeId> arrived(pieces.size());
  for (std::size_t index = 0; index < pieces.size(); ++index) {
    const Piece& piece = pieces[index];
    dag.set_origin(parameter_of(piece));
    if (piece.place.is_register()) arrived[index] = dag.result(piece.kind, entry, piece.place.reg);
  }

  std::uint32_t first = builder.mark();
  for (std::size_t index = 0; index < pieces.size(); ++index) {
    const Piece& piece = pieces[index];
    const ValueId parameter = parameter_of(piece);
    dag.set_origin(parameter);
    if (piece.content == Content::Copy) continue;  // It is its address in the frame.
    if (piece.content == Content::ResultAddress) {
      dag.copy_to_register(arrived[index], Kind::I64, builder.context.result_address);
      continue;
    }
    if (!piece.place.is_register()) {
      const SlotId slot =
          builder.context.add_incoming_slot(piece.place.offset, piece.size, parameter);
      arrived[index] = dag.load(piece.kind, dag.frame_address(slot), piece.size);
    }
    push_parts_of_piece(builder, piece, parameters[piece.argument].type, arrived[index]);
    const bool is_last_piece =
        index + 1 == pieces.size() || pieces[index + 1].argument != piece.argument;
    if (is_last_piece) {
      builder.define(parameter, builder.since(first));
      first = builder.mark();
    }
  }
}

void build_return(Builder& builder) {
  const CallLayout& layout = builder.lowering.own_layout();
  const ir::TypeId type = builder.lowering.own_description().result.type;
  const bool has_result = builder.instruction().operands.count > 0;
  const Parts result = has_result ? builder.parts_of(builder.operand(0)) : Parts{};

  std::vector<Input>& operands = builder.call_operands;
  operands.clear();
  for (const Piece& piece : layout.results) {
    operands.push_back({make_piece(builder, piece, type, result), Role::Source, piece.place.reg});
  }
  if (builder.context.result_address) {
    const NodeId address = own_result_address(builder);
    if (layout.has_result_in_memory) {
      store_value(builder, builder.context.shapes[type], result, address);
    }
    operands.push_back({address, Role::Source, Convention::result_address_register});
  }
  builder.dag.machine_effect(machine::Opcode::Return, Kind::None, operands);
}

bool build_call(Builder& builder) { return CallBuilder(builder).build(); }

}  // namespace rootwalk::isel
