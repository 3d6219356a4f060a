// Builds both sides of a call, as call lowering (isel/calls.h) has laid it out, for a machine
// with registers and a stack.
//
// A statepoint is a call with a little more around it. LLVM lowers the call, then cuts its node out
// of the DAG and splices a STATEPOINT in. Here the STATEPOINT is the call's own node, with more
// operands. The plan (isel/statepoints/plan.h) has already said where each recorded value goes, so
// we only have to put it there, and fetch it afterwards:
//
//     stores to slots -> [transition] -> STATEPOINT -> [transition] -> loads from slots
//                                            ^
//                          arguments, and the values that have a home or a register

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "isel/dag/builder.h"

namespace rootwalk::isel {
namespace {

using Content = Piece::Content;
using machine::Role;

// Pieces.

// The parts of a value of this type that the piece carries.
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

}  // namespace

// From a value's parts to what one register, or one place on the stack, carries.
NodeId make_piece(Builder& builder, const Piece& piece, ir::TypeId type, Parts value) {
  const std::span<const Part> shape = shape_of(builder, piece, type);
  if (piece.content == Content::Lanes) {
    return pack_lanes(builder, {value.first + piece.first_part, piece.part_count},
                      lanes_of(piece, shape));
  }
  const NodeId node = builder.part(value, piece.first_part);
  if (piece.content == Content::Part) return node;
  // An integer is extended to 32 bits, to 64 or to 128, whichever comes next. So the high part of
  // an i70 must fill 64 bits, though we keep it in 32.
  const ir::Type& whole = builder.context.module.types[type];
  const bool is_wide = whole.kind == ir::TypeKind::Integer && whole.bits > 64;
  const Sign sign = piece.content == Content::SignedPart ? Sign::Signed : Sign::Unsigned;
  return builder.math.resize({node, {}, shape[0].bits}, is_wide ? 64 : bits_of(piece.kind), sign)
      .low;
}

// The reverse. Nothing is assumed of the bits above a narrow integer.
void push_parts_of_piece(Builder& builder, const Piece& piece, ir::TypeId type, NodeId node) {
  const std::span<const Part> shape = shape_of(builder, piece, type);
  if (piece.content == Content::Lanes) {
    return push_unpacked_lanes(builder, node, lanes_of(piece, shape));
  }
  builder.push(builder.math.wrap({node, {}, shape[0].bits}).low);
}

namespace {

// Where this function's caller wants a result that goes through memory.
NodeId own_result_address(Builder& builder) {
  return builder.dag.copy_from_register({Kind::I64, 64}, builder.context.result_address);
}

// Arguments.

// The address of some room in the frame for the current call.
NodeId add_local(Builder& builder, std::uint64_t size) {
  const std::uint32_t alignment = builder.lowering.convention.stack_alignment;
  return builder.dag.frame_address(builder.context.add_local(size, alignment, builder.current()));
}

// A tail call's stack arguments replace this function's own, which have all been loaded by now.
NodeId address_on_stack(Builder& builder, const CallLayout& layout, const Piece& piece,
                        bool is_tail) {
  if (!is_tail) return builder.dag.outgoing_address(piece.offset);
  const std::int32_t offset = builder.lowering.offset_in_tail_call(layout, piece);
  return builder.dag.frame_address(builder.context.add_incoming_slot(offset, piece.size, {}));
}

// `byval` arguments come before the others, because a large copy is itself a call, of `memcpy`.
void copy_byval_arguments(Builder& builder, const CallLayout& layout, bool is_tail) {
  const auto copy = [&](NodeId target, NodeId source, const Piece& piece) {
    copy_memory(builder, target, source, builder.dag.constant(Kind::I64, piece.size),
                Overlap::None);
  };
  std::vector<std::pair<const Piece*, NodeId>> copies;
  for (const Piece& piece : layout.arguments) {
    if (piece.content != Content::Copy) continue;
    NodeId source = builder.part(builder.call_arguments[piece.argument], 0);
    if (is_tail) {  // The source may be among the arguments that are about to be replaced.
      const NodeId aside = add_local(builder, piece.size);
      copy(aside, source, piece);
      source = aside;
    }
    std::uint32_t& alignment = builder.context.out().frame.alignment;
    alignment =
        std::max(alignment, layout.description.arguments[piece.argument].attributes.alignment);
    copies.emplace_back(&piece, source);
  }
  for (const auto& [piece, source] : copies) {
    copy(address_on_stack(builder, layout, *piece, is_tail), source, *piece);
  }
}

// Stores those that go on the stack, and makes operands of those that go in registers.
void pass_arguments(Builder& builder, const CallLayout& layout, bool is_tail,
                    NodeId result_address) {
  Dag& dag = builder.dag;
  for (const Piece& piece : layout.arguments) {
    NodeId value;
    switch (piece.content) {
      case Content::Copy: continue;
      case Content::ResultAddress: value = result_address; break;
      case Content::Number: value = dag.constant(piece.kind, piece.number); break;
      case Content::Part:
      case Content::SignedPart:
      case Content::UnsignedPart:
      case Content::Lanes:
        value = make_piece(builder, piece, layout.description.arguments[piece.argument].type,
                           builder.call_arguments[piece.argument]);
        break;
    }
    if (piece.is_in_register()) {
      builder.call_operands.push_back({value, Role::Source, piece.reg});
    } else {
      dag.store(value, address_on_stack(builder, layout, piece, is_tail), size_of(dag.kind(value)));
    }
  }
}

// What a statepoint adds.

NodeId address_in_slot(Dag& dag, SlotId slot, const Part& part) {
  return dag.offset(dag.frame_address(slot), part.slot_offset);
}

void store_recorded_values(Builder& builder, const Statepoint& statepoint) {
  for (const RecordedValue& recorded : statepoint.values) {
    if (!recorded.is_stored) continue;
    const Parts parts = builder.parts_of(recorded.value);
    const std::vector<Part>& shape = builder.context.shape_of(recorded.value).parts;
    for (std::uint32_t index = 0; index < parts.count; ++index) {
      const NodeId address = address_in_slot(builder.dag, recorded.slot, shape[index]);
      NodeId node = builder.part(parts, index);
      if (is_extended_in_record(builder.context.type_of(recorded.value))) {
        const Part& part = shape[index];
        node = builder.math.resize({node, {}, part.bits}, bits_of(part.kind), Sign::Signed).low;
      }
      builder.dag.store(node, address, shape[index].slot_size());
    }
  }
}

// Being an operand keeps a value alive up to the call, and its role tells the allocator where the
// value must be by then.
void add_recorded_operands(Builder& builder, const Statepoint& statepoint) {
  for (const RecordedValue& recorded : statepoint.values) {
    if (!recorded.is_call_operand()) continue;
    for (NodeId node : builder.nodes(builder.parts_of(recorded.value))) {
      if (recorded.tied_copy) {
        const Node copy{.op = Op::Copy, .kind = Kind::Reference, .held_in = recorded.tied_copy};
        node = builder.dag.add(copy, std::array{Input{node}});
      }
      builder.call_operands.push_back({node, recorded.role});
    }
  }
}

// The two ends of a GC transition are glued to the call, for a target that must switch modes there.
NodeId add_transition(Builder& builder, Op op, NodeId glue = {}) {
  std::vector<Input> inputs;
  const ir::CallOperands operands = builder.context.function().call_operands(builder.current());
  for (const ValueId value : operands.transition) {
    for (const NodeId node : builder.nodes(builder.parts_of(value))) inputs.push_back({node});
  }
  return builder.dag.add({.op = op, .glue = glue}, inputs);
}

// Each gc.result gets its value here, so one in another block finds it in a virtual register.
void define_results(Builder& builder, const Statepoint& statepoint, Parts result) {
  for (const ValueId gc_result : statepoint.results) {
    // The pictures should name these nodes after the result, and not after the token.
    for (const NodeId node : builder.nodes(result)) {
      if (builder.dag[node].origin == statepoint.call) builder.dag[node].origin = gc_result;
    }
    builder.define(gc_result, result);
  }
}

// The call's own node, and its result.

// The nodes of its results come straight after it.
NodeId add_call_node(Builder& builder, const CallLayout& layout, const machine::Call& call,
                     bool is_tail) {
  const bool is_transition = (call.flags & ir::gc_transition_flag) != 0;
  const NodeId start = is_transition ? add_transition(builder, Op::TransitionStart) : NodeId{};
  const machine::CallId id = builder.context.out().calls.add(call);
  const NodeId node =
      builder.dag.add({.op = is_tail ? Op::TailCall : Op::Call, .id = id.index, .glue = start},
                      builder.call_operands);
  if (is_tail) return node;
  for (const Piece& piece : layout.results) builder.dag.result(piece.kind, node, piece.reg);
  if (is_transition) add_transition(builder, Op::TransitionEnd, node);
  return node;
}

Parts receive_result(Builder& builder, const CallLayout& layout, NodeId call,
                     NodeId result_address) {
  const ir::TypeId type = layout.description.result.type;
  if (result_address) return load_value(builder, builder.context.shapes[type], result_address);
  const std::uint32_t first = builder.mark();
  for (std::uint32_t index = 0; index < layout.results.size(); ++index) {
    push_parts_of_piece(builder, layout.results[index], type, NodeId{call.index + 1 + index});
  }
  return builder.since(first);
}

}  // namespace

// The caller's side.

bool build_call(Builder& builder) {
  Context& context = builder.context;
  const ValueId id = builder.current();
  const ir::CallOperands operands = context.function().call_operands(id);
  const CallLayout& layout = builder.lowering.lay_out_call(id);
  builder.call_arguments.clear();
  builder.call_operands.clear();
  for (const ValueId argument : operands.arguments) {
    builder.call_arguments.push_back(builder.parts_of(argument));
  }

  const bool is_tail = decide_tail_call(context, builder.lowering, id, layout);
  machine::Call call = builder.lowering.machine_call(id, layout, is_tail);
  const NodeId callee = is_indirect(call) ? builder.node_of(operands.callee) : NodeId{};
  NodeId result_address;
  if (layout.has_result_in_memory) {
    // A tail call uses the room that this function's own caller reserved.
    const std::uint64_t size = context.module.types[layout.description.result.type].size;
    result_address = is_tail ? own_result_address(builder) : add_local(builder, size);
  }
  copy_byval_arguments(builder, layout, is_tail);
  pass_arguments(builder, layout, is_tail, result_address);
  if (callee) builder.call_operands.push_back({callee, Role::Callee, layout.callee_register});

  const Statepoint* statepoint = find_statepoint(context, builder.plan, id);
  if (statepoint) {
    store_recorded_values(builder, *statepoint);
    list_locations(context, *statepoint, layout.results.size() + builder.call_operands.size(),
                   call);
    add_recorded_operands(builder, *statepoint);
  }
  const NodeId node = add_call_node(builder, layout, call, is_tail);

  if (is_tail) return false;
  if (ir::intrinsic_of(context.module, context.function(), id) == ir::Intrinsic::Deoptimize) {
    builder.dag.add({.op = Op::Unreachable});
    return false;
  }
  const Parts result = receive_result(builder, layout, node, result_address);
  if (statepoint && context.function().is_statepoint(id)) {
    define_results(builder, *statepoint, result);
  } else {
    builder.define(id, result);
  }
  return true;
}

// The loads are chained after the statepoint, as any load is after the last call. So they read what
// the collector left.
Parts build_reload(Builder& builder) {
  const SlotId slot = builder.context.values[builder.current()].reload_from;
  const std::uint32_t first = builder.mark();
  for (const Part& part : builder.context.shape_of(builder.current()).parts) {
    const NodeId address = address_in_slot(builder.dag, slot, part);
    builder.push(builder.dag.load(part.kind, address, part.slot_size()));
  }
  return builder.since(first);
}

// The callee's side.

void build_parameters(Builder& builder) {
  Dag& dag = builder.dag;
  const std::vector<Piece>& pieces = builder.lowering.own_layout().arguments;
  const std::vector<Passed>& parameters = builder.lowering.own_layout().description.arguments;
  const auto parameter_of = [](const Piece& piece) {
    return piece.content == Content::ResultAddress ? ValueId{} : ValueId{piece.argument};
  };

  // What arrives in registers is a result of the entry node, and must come straight after it.
  const NodeId entry = dag.add({.op = Op::Entry});
  std::vector<NodeId> arrived(pieces.size());
  for (std::size_t index = 0; index < pieces.size(); ++index) {
    const Piece& piece = pieces[index];
    dag.set_origin(parameter_of(piece));
    if (piece.is_in_register()) arrived[index] = dag.result(piece.kind, entry, piece.reg);
  }
  save_variadic_registers(builder, entry);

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
    if (!piece.is_in_register()) {
      const SlotId slot = builder.context.add_incoming_slot(piece.offset, piece.size, parameter);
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
  const ir::TypeId type = builder.lowering.own_layout().description.result.type;
  const bool has_result = builder.instruction().operands.count > 0;
  const Parts result = has_result ? builder.parts_of(builder.operand(0)) : Parts{};

  std::vector<Input>& operands = builder.call_operands;
  operands.clear();
  for (const Piece& piece : layout.results) {
    operands.push_back({make_piece(builder, piece, type, result), Role::Source, piece.reg});
  }
  if (builder.context.result_address) {
    const NodeId address = own_result_address(builder);
    if (layout.has_result_in_memory) {
      store_value(builder, builder.context.shapes[type], result, address);
    }
    operands.push_back({address, Role::Source, layout.result_address_register});
  }
  builder.dag.add({.op = Op::Return}, operands);
}

// Calls that the IR doesn't show: of the C library and the compiler's runtime library, for what the
// DAG has no operation to do. None of them can collect, and all their arguments fit registers.

Scalar build_library_call(Builder& builder, std::string_view name,
                          std::initializer_list<NodeId> arguments, ir::TypeId result) {
  Context& context = builder.context;
  Dag& dag = builder.dag;
  CallLayout layout;
  std::vector<Input> operands;
  for (const NodeId node : arguments) {
    if (!node) continue;
    layout.arguments.push_back({.kind = dag.kind(node)});
    operands.push_back({node});
  }
  for (const Part& part : context.shapes[result].parts) {
    layout.results.push_back({.kind = part.kind});
  }
  builder.lowering.convention.place_results(context, layout);
  builder.lowering.convention.place_arguments(context, layout);
  for (std::size_t at = 0; at < operands.size(); ++at) operands[at].reg = layout.arguments[at].reg;

  const machine::CallId id = context.out().calls.add({.callee = context.library_symbol(name)});
  const NodeId call = dag.add({.op = Op::Call, .id = id.index}, operands);
  if (layout.results.empty()) return {};
  const auto receive = [&](const Piece& piece) { return dag.result(piece.kind, call, piece.reg); };
  Scalar value{receive(layout.results[0]), {}, context.module.types[result].bits};
  if (!value.is_wide()) return builder.math.wrap(value);
  value.high = receive(layout.results[1]);
  value.high = builder.math.convert(builder.math.wrap(value).high, Kind::I64);
  return value;
}

Scalar call_math_function(Builder& builder, std::string_view name, Scalar a, Scalar b, Scalar c) {
  const std::string full_name = fmt::format("{}{}", name, a.bits == 32 ? "f" : "");
  return call_library(builder, full_name, {a.low, b.low, c.low},
                      builder.lane_type_of(builder.current()));
}

}  // namespace rootwalk::isel
