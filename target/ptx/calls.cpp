// Builds both sides of a call in PTX, as call lowering (isel/calls.h) has laid it out.
//
// On x86-64 a call is one node, whose inputs are the arguments. Here it is a *call sequence*:
//
//     callseq_start = declare = store_param ... = call = load_param ... = callseq_end
//
// The parameters exist only between the two ends, and the next call declares its own under the same
// names. So each `=` is glue: the arguments are all computed before the start, and the result is
// put together after the end. The callee loads its parameters on entry, and stores its result
// before `ret`. No call is a tail call, since PTX can't jump to a function.

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "target/ptx/parts.h"

namespace rootwalk::ptx {
namespace {

using namespace isel;
using machine::SymbolId;

// One `st.param` or `ld.param`, with the value that it stores or gives.
struct Transfer {
  std::uint32_t offset = 0;
  std::uint8_t size = 0;
  NodeId value;
};
using Transfers = std::vector<Transfer>;

// Adds nodes, each of which is glued to the one before.
class Sequence {
 public:
  explicit Sequence(Dag& dag) : dag_(dag) {}

  NodeId add(Node node, NodeId input = {}) {
    node.glue = last_;
    const std::array inputs{Input{input}};
    return last_ = dag_.add(node, std::span(inputs).first(input ? 1 : 0));
  }

 private:
  Dag& dag_;
  NodeId last_;
};

// Usually a piece is one transfer. But a `byval` struct goes member by member, and a member of a
// packed struct, which is not aligned, goes in as many as it must.
Transfers transfers_of(Builder& builder, const Piece& piece, const Passed& value) {
  Transfers transfers;
  std::uint32_t at = piece.offset;
  const auto go_to = [&](std::uint32_t end) {
    while (at < end) {
      const auto size =
          static_cast<std::uint8_t>(access_size(builder, end - at, piece.alignment, at));
      transfers.push_back({at, size});
      at += size;
    }
  };
  if (piece.content == Piece::Content::Copy) {
    for (const Part& member : builder.context.shapes[value.attributes.pointee].parts) {
      go_to(member.byte_offset());  // The padding too: in a union, it may be another member.
      go_to(member.byte_offset() + member.store_size());
    }
  }
  go_to(piece.offset + piece.size);
  return transfers;
}

// Sending a value.

// Computes what is to be stored for a piece.
void prepare(Builder& builder, const Piece& piece, const Passed& value, Parts parts,
             Transfers& all) {
  Dag& dag = builder.dag;
  const bool is_copy = piece.content == Piece::Content::Copy;
  const NodeId node =
      is_copy ? builder.part(parts, 0) : make_piece(builder, piece, value.type, parts);
  for (Transfer transfer : transfers_of(builder, piece, value)) {
    if (is_copy) {
      const NodeId address = dag.offset(node, transfer.offset);
      transfer.value = dag.load(integer_kind(8U * transfer.size), address, transfer.size);
    } else if (transfer.size == piece.size) {
      transfer.value = node;
    } else {
      const NodeId bits = builder.math.reinterpret(node, integer_kind(8 * piece.size));
      transfer.value = dag.binary(Op::LShr, bits, 8ULL * (transfer.offset - piece.offset));
    }
    all.push_back(transfer);
  }
}

void store(Sequence& sequence, SymbolId parameter, const Transfers& transfers) {
  for (const auto& [offset, size, value] : transfers) {
    sequence.add({.op = Op::StoreParameter, .size = size, .id = parameter.index, .value = offset},
                 value);
  }
}

// Receiving one.

Transfers load(Builder& builder, Sequence& sequence, SymbolId parameter, const Piece& piece,
               const Passed& value) {
  Transfers transfers = transfers_of(builder, piece, value);
  for (Transfer& transfer : transfers) {
    Kind kind = transfers.size() == 1 ? piece.kind : integer_kind(8 * piece.size);
    if (piece.content == Piece::Content::Copy) kind = integer_kind(8U * transfer.size);
    transfer.value = sequence.add({.op = Op::LoadParameter,
                                   .kind = kind,
                                   .size = transfer.size,
                                   .width = static_cast<std::uint8_t>(8 * transfer.size),
                                   .id = parameter.index,
                                   .value = transfer.offset});
  }
  return transfers;
}

void push_parts(Builder& builder, const Piece& piece, const Passed& value,
                const Transfers& loaded) {
  Dag& dag = builder.dag;
  NodeId node = loaded[0].value;
  for (const Transfer& more : std::span(loaded).subspan(1)) {
    node = dag.binary(Op::Or, node,
                      dag.binary(Op::Shl, more.value, 8ULL * (more.offset - piece.offset)));
  }
  push_parts_of_piece(builder, piece, value.type, builder.math.reinterpret(node, piece.kind));
}

// What PTX has an instruction or a short loop for. A GPU has no C library to call.

Scalar build_builtin(Builder& builder, std::string_view name,
                     std::initializer_list<NodeId> arguments, ir::TypeId result) {
  if (builtin_text(name).empty()) {
    builder.unsupported(fmt::format("this needs `{}`, and nvptx64 has no C library", name));
  }
  std::vector<Input> inputs;
  for (const NodeId node : arguments) {
    if (node) inputs.push_back({node});
  }
  const SymbolId symbol = builder.context.library_symbol(name);
  const Node node{.op = Op::Builtin, .kind = whole_kind(result), .id = symbol.index};
  return {builder.dag.add(node, inputs), {}, builder.context.module.types[result].bits};
}

// Each of those that we know either gives an i32 or takes one.
void build_nvvm_intrinsic(Builder& builder, const std::string& name) {
  const Context& context = builder.context;
  const ir::Type& type = context.module.types[context.function().call(builder.current()).signature];
  const bool reads = name.starts_with("llvm.nvvm.read.");
  if (builtin_text(name).empty() ||
      type.element != (reads ? ir::types::i32 : ir::types::void_type) ||
      type.members != std::vector(reads ? 0 : 1, ir::types::i32)) {
    builder.unsupported(fmt::format("the intrinsic @{}", name));
  }
  const NodeId argument = reads ? NodeId{} : builder.node_of(builder.argument(0));
  const Scalar result = build_builtin(builder, name, {argument}, type.element);
  if (reads) builder.define(builder.current(), builder.single(result));
}

// The caller's side.

// `ptxas` refuses a direct call that disagrees with the callee's declaration. C can make one, with
// a cast, and that goes through a pointer.
bool agrees(const ir::Module& module, const CallDescription& call, const ir::Global& callee) {
  CallDescription declared;
  describe_function(module, callee, declared);
  return spell_signature(module.types, call, "") == spell_signature(module.types, declared, "");
}

Parts build_call_sequence(Builder& builder, const CallLayout& layout, ir::GlobalId callee) {
  Context& context = builder.context;
  const CallDescription& call = layout.description;
  std::vector<Transfers> arguments(call.arguments.size());
  for (const Piece& piece : layout.arguments) {
    const Parts value = builder.parts_of(builder.argument(piece.argument));
    prepare(builder, piece, call.arguments[piece.argument], value, arguments[piece.argument]);
  }
  const NodeId pointer = callee ? NodeId{} : builder.node_of(builder.operand(0));
  const machine::CallId id =
      context.out().calls.add({.callee = callee ? context.symbol_of(callee) : SymbolId{}});

  Sequence sequence(builder.dag);
  const auto declare_as = [&](std::string_view name, const Passed& value) {
    const auto [size, alignment] = declare(context.module.types, value, call.convention);
    const SymbolId parameter = context.library_symbol(name);
    sequence.add({.op = Op::DeclareParameter,
                  .size = static_cast<std::uint8_t>(alignment),
                  .id = parameter.index,
                  .value = size});
    return parameter;
  };
  sequence.add({.op = Op::CallStart, .id = id.index});
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    const SymbolId parameter = declare_as(fmt::format("%param{}", index), call.arguments[index]);
    store(sequence, parameter, arguments[index]);
  }
  const bool has_result = call.result.type != ir::types::void_type;
  const SymbolId result = has_result ? declare_as(call_result, call.result) : SymbolId{};
  sequence.add({.op = Op::Call, .id = id.index}, pointer);
  std::vector<Transfers> loaded;
  loaded.reserve(layout.results.size());
  for (const Piece& piece : layout.results) {
    loaded.push_back(load(builder, sequence, result, piece, call.result));
  }
  sequence.add({.op = Op::CallEnd, .id = id.index});

  const std::uint32_t first = builder.mark();
  for (std::size_t index = 0; index < loaded.size(); ++index) {
    push_parts(builder, layout.results[index], call.result, loaded[index]);
  }
  return builder.since(first);
}

bool build_any_call(Builder& builder) {
  const ir::Module& module = builder.context.module;
  const ValueId id = builder.current();
  ir::GlobalId callee = ir::direct_callee(module, builder.context.function(), id);
  if (callee && module.globals[callee].name.starts_with("llvm.")) {
    build_nvvm_intrinsic(builder, module.globals[callee].name);
    return true;
  }
  const CallLayout& layout = builder.lowering.lay_out_call(id);
  refuse_unsupported(module, layout.description, builder.instruction().position);
  if (callee && !agrees(module, layout.description, module.globals[callee])) callee = {};
  builder.define(id, build_call_sequence(builder, layout, callee));
  return true;
}

// The callee's side.

// A `byval` parameter is a pointer to memory that the function may change, or pass on. A kernel's
// parameters can't be written, so each such parameter is copied to a local variable.
void copy_to_slot(Builder& builder, const Piece& piece, const Passed& value,
                  const Transfers& loaded) {
  Context& context = builder.context;
  const SlotId slot{context.values[ValueId{piece.argument}].recipe.id};
  context.out().frame.slots[slot].alignment =
      std::max(piece.alignment, context.module.types[value.attributes.pointee].alignment);
  for (const auto& [offset, size, node] : loaded) {
    builder.dag.store(node, builder.dag.offset(builder.dag.frame_address(slot), offset), size);
  }
}

void load_parameters(Builder& builder) {
  const CallLayout& layout = builder.lowering.own_layout();
  auto piece = layout.arguments.begin();
  for (const ValueId parameter : builder.context.function().parameters()) {
    const Passed& value = layout.description.arguments[parameter.index];
    const SymbolId name = builder.context.library_symbol(own_parameter(parameter.index));
    builder.dag.set_origin(parameter);
    const std::uint32_t first = builder.mark();
    for (; piece != layout.arguments.end() && piece->argument == parameter.index; ++piece) {
      Sequence sequence(builder.dag);
      const Transfers loaded = load(builder, sequence, name, *piece, value);
      if (piece->content == Piece::Content::Copy) {
        copy_to_slot(builder, *piece, value, loaded);
      } else {
        push_parts(builder, *piece, value, loaded);
      }
    }
    if (!builder.context.is_constant(parameter)) builder.define(parameter, builder.since(first));
  }
}

void store_result(Builder& builder) {
  const CallLayout& layout = builder.lowering.own_layout();
  Transfers transfers;
  const Parts result = layout.results.empty() ? Parts{} : builder.parts_of(builder.operand(0));
  for (const Piece& piece : layout.results) {
    prepare(builder, piece, layout.description.result, result, transfers);
  }
  Sequence sequence(builder.dag);
  store(sequence, builder.context.library_symbol(own_result), transfers);
  sequence.add({.op = Op::Return});
}

}  // namespace

const Hooks hooks = {.build_parameters = load_parameters,
                     .build_call = build_any_call,
                     .build_return = store_result,
                     .call_library = build_builtin,
                     .widest_access = 8,
                     .needs_alignment = true};

}  // namespace rootwalk::ptx
