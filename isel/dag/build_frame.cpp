// Builds the intrinsics that look at the function's own frame, as its caller left it.
//
//     the arguments of `...` that found no register     `va_start` points at the first of these
//     the named arguments that found none               Incoming slots, from offset 0
//     the return address                                offset -8
//     the caller's frame pointer                        offset -16; `frameaddress` points here

#include <vector>

#include "isel/dag/builder.h"

namespace rootwalk::isel {
namespace {

constexpr std::int32_t address_bytes = 8;

// The fields of a `va_list`, by their offsets.
constexpr std::uint32_t next_general = 0, next_float = 4, next_on_stack = 8, save_area = 16;
constexpr std::uint32_t va_list_bytes = 24;

ValueId find_va_start(const Context& context) {
  for (const ir::BlockId block : context.order) {
    for (const ValueId id : context.function().blocks[block].instructions) {
      const ir::Intrinsic intrinsic = ir::intrinsic_of(context.module, context.function(), id);
      if (intrinsic == ir::Intrinsic::VaStart) return id;
    }
  }
  return {};
}

NodeId incoming_address(Builder& builder, std::int64_t offset) {
  return builder.dag.frame_address(builder.context.add_incoming_slot(offset, address_bytes, {}));
}

std::uint64_t frames_up(const Builder& builder) {
  constexpr std::uint64_t most = 1024;
  const std::uint64_t count = builder.context.module.constants[builder.argument(0)].low;
  if (count > most) builder.unsupported("looking more than 1024 frames up the stack");
  return count;
}

}  // namespace

// The caller says how many SSE registers it has filled, but storing them all needs no branch.
void save_variadic_registers(Builder& builder, NodeId entry) {
  const CallLayout& own = builder.lowering.own_layout();
  const ValueId start = own.description.is_variadic ? find_va_start(builder.context) : ValueId{};
  if (!start) return;
  Dag& dag = builder.dag;
  const Convention& convention = builder.lowering.convention;
  const VariadicLayout layout = convention.place_variadic(own);
  dag.set_origin({});
  std::vector<NodeId> arrived;
  arrived.reserve(layout.registers.size());
  for (const Piece& piece : layout.registers) {
    arrived.push_back(dag.result(piece.kind, entry, piece.reg));
  }
  const SlotId area = builder.context.add_slot(
      {machine::SlotKind::Local, layout.area_bytes, convention.stack_alignment}, start);
  builder.context.register_save_area = area;
  for (std::size_t index = 0; index < arrived.size(); ++index) {
    const Piece& piece = layout.registers[index];
    dag.store(arrived[index], dag.offset(dag.frame_address(area), piece.offset),
              size_of(piece.kind));
  }
}

void build_va_start(Builder& builder) {
  Dag& dag = builder.dag;
  const CallLayout& own = builder.lowering.own_layout();
  const VariadicLayout layout = builder.lowering.convention.place_variadic(own);
  const NodeId list = builder.node_of(builder.argument(0));
  const auto set = [&](std::uint32_t field, NodeId value) {
    dag.store(value, dag.offset(list, field), size_of(dag.kind(value)));
  };
  set(next_general, dag.constant(Kind::I32, layout.first_general));
  set(next_float, dag.constant(Kind::I32, layout.first_float));
  set(next_on_stack, incoming_address(builder, own.stack_bytes));
  set(save_area, dag.frame_address(builder.context.register_save_area));
}

void build_va_copy(Builder& builder) {
  const NodeId target = builder.node_of(builder.argument(0));
  const NodeId source = builder.node_of(builder.argument(1));
  copy_memory(builder, target, source, builder.dag.constant(Kind::I64, va_list_bytes),
              Overlap::None);
}

// As in LLVM, going further up trusts that the callers keep frame pointers too.
NodeId build_frame_address(Builder& builder) {
  Context& context = builder.context;
  context.out().frame.wants_frame_pointer = true;
  if (!context.frame_address) {
    context.frame_address = context.add_incoming_slot(-2L * address_bytes, address_bytes, {});
  }
  NodeId address = builder.dag.frame_address(context.frame_address);
  for (std::uint64_t count = frames_up(builder); count > 0; --count) {
    address = builder.dag.load(Kind::I64, address, address_bytes);
  }
  return address;
}

NodeId build_return_address(Builder& builder) {
  const NodeId address = frames_up(builder) == 0
                             ? build_address_of_return_address(builder)
                             : builder.dag.offset(build_frame_address(builder), address_bytes);
  return builder.dag.load(Kind::I64, address, address_bytes);
}

NodeId build_address_of_return_address(Builder& builder) {
  return incoming_address(builder, -address_bytes);
}

}  // namespace rootwalk::isel
