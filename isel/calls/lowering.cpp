#include "isel/calls/lowering.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <string>

#include "ir/limits.h"
#include "isel/survey.h"

namespace rootwalk::isel {
namespace {

using ir::Attribute;
using Content = Piece::Content;

// A call passes a value as its own attributes say, or failing that, as the callee declares.
ir::Attributes merged(ir::Attributes own, const ir::Attributes& declared) {
  own.flags |= declared.flags;
  if (!own.pointee) own.pointee = declared.pointee;
  if (own.alignment == 0) own.alignment = declared.alignment;
  return own;
}

Content content_of(const Passed& value) {
  return value.attributes.has(Attribute::SignExt) ? Content::SignedPart : Content::Part;
}

// Absent for a call through a pointer.
machine::SymbolId symbol_to_call(Context& context, ValueId call) {
  const ir::GlobalId callee = ir::direct_callee(context.module, context.function(), call);
  if (!callee) return {};
  const ir::Global& global = context.module.globals[callee];
  switch (global.intrinsic) {
    case ir::Intrinsic::None: return context.symbol_of(callee);
    case ir::Intrinsic::Deoptimize: return context.library_symbol("__llvm_deoptimize");
    case ir::Intrinsic::ObjectiveC: {
      std::string name = global.name.substr(global.name.find("objc"));
      std::ranges::replace(name, '.', '_');
      return context.library_symbol(name);
    }
    default:
      throw Error(context[call].position, "unsupported: a statepoint that wraps an intrinsic");
  }
}

// How many bits each lane of a vector takes in SSE registers, or 0 if each is passed by itself.
// This is what comes of LLVM's widening a vector and its lanes to powers of two.
unsigned packed_lane_bits(std::uint64_t count, unsigned bits) {
  constexpr unsigned whole = bits_of(Kind::Bytes16);
  if (count == 1 || bits > 64) return 0;
  const bool is_odd_lane = bits < 8 || !std::has_single_bit(bits);
  if (!std::has_single_bit(count)) {
    return !is_odd_lane && std::bit_ceil(count) * bits == whole ? bits : 0;
  }
  if (!is_odd_lane) return bits;
  return count * std::max(bits, 8U) <= whole ? whole / count : 0;
}

}  // namespace

CallLowering::CallLowering(Context& context) : context_(context) {
  for (const ir::Global& global : context.module.globals) {
    if (global.convention == ir::CallingConvention::Tail) {
      culprit_ = global.position;
      has_tailcc_stack_arguments_ |= lay_out(describe_function(global)).stack_bytes > 0;
    }
    if (global.convention == ir::CallingConvention::Cold && global.body && is_exposed_.empty()) {
      is_exposed_ = ir::find_exposed(context.module);
    }
  }
}

CallDescription CallLowering::describe_function(const ir::Global& function) const {
  const ir::Type& signature = context_.module.types[function.type];
  const ir::AttributeList& attributes = context_.module.attribute_lists[function.attributes];
  CallDescription description{.result = {signature.element, attributes.result},
                              .is_variadic = signature.variadic,
                              .convention = function.convention};
  description.arguments.reserve(signature.members.size());
  for (std::size_t index = 0; index < signature.members.size(); ++index) {
    description.arguments.push_back({signature.members[index], attributes.parameter(index)});
  }
  return description;
}

const CallDescription& CallLowering::describe_call(ValueId id) {
  const ir::Module& module = context_.module;
  const ir::Function& function = context_.function();
  const ir::Call& call = function.call(id);
  const ir::Type& signature = module.types[call.signature];
  const ir::AttributeList& own = module.attribute_lists[call.attributes];
  const ir::AttributeList& declared =
      module.attribute_lists[ir::declared_attributes(module, function, id)];

  description_.result = {signature.element, merged(own.result, declared.result)};
  description_.is_variadic = signature.variadic;
  description_.convention = call.convention;
  description_.arguments.clear();
  for (const ValueId argument : function.call_operands(id).arguments) {
    const std::size_t index = description_.arguments.size();
    description_.arguments.push_back(
        {context_.type_id_of(argument), merged(own.parameter(index), declared.parameter(index))});
  }
  // Whatever the intrinsic's type says, `__llvm_deoptimize` is not variadic and never returns.
  if (ir::intrinsic_of(module, function, id) == ir::Intrinsic::Deoptimize) {
    description_.result = {ir::types::void_type};
    description_.is_variadic = false;
  }
  return description_;
}

// A struct or array is passed member by member, and most vectors 16 bytes at a time.
void CallLowering::cut(ir::TypeId id, Piece piece, std::vector<Piece>& pieces) {
  const ir::Types& types = context_.module.types;
  const ir::Type& type = types[id];
  const std::vector<Part>& parts = context_.shapes[id].parts;
  if (parts.empty()) return;

  if (type.is_aggregate()) {
    for (std::uint64_t index = 0; index < types.member_count(id); ++index) {
      const ir::TypeId member = types.member_type(id, index);
      cut(member, piece, pieces);
      piece.first_part += context_.shapes.part_count(member);
    }
    return;
  }

  piece.lane_bits = type.kind == ir::TypeKind::Vector
                        ? packed_lane_bits(type.count, types[type.element].bits)
                        : 0;
  const bool is_packed = piece.lane_bits != 0;
  const std::uint32_t each = is_packed ? bits_of(Kind::Bytes16) / piece.lane_bits : 1;
  for (std::uint32_t part = 0; part < parts.size(); part += each) {
    Piece& added = pieces.emplace_back(piece);
    added.first_part += part;
    added.part_count = std::min<std::uint32_t>(each, parts.size() - part);
    added.kind = is_packed ? Kind::Bytes16 : parts[part].kind;
    added.size = size_of(added.kind);
    if (is_packed) added.content = Content::Lanes;
  }
}

void CallLowering::place_argument(const Passed& argument, std::uint32_t index,
                                  Convention& convention) {
  const ir::Attributes& attributes = argument.attributes;
  if (attributes.has(Attribute::ByVal) && attributes.pointee) {
    const ir::Type& pointee = context_.module.types[attributes.pointee];
    const std::uint32_t alignment =
        attributes.alignment != 0 ? attributes.alignment : pointee.alignment;
    if (pointee.size + alignment + convention.stack_bytes() > limits::frame_bytes) {
      throw Error(culprit_,
                  fmt::format("`byval` arguments need more than the {} bytes that a frame may have",
                              limits::frame_bytes));
    }
    // Even an empty one takes a word.
    const auto size = static_cast<std::uint32_t>(pointee.size);
    layout_.arguments.push_back(
        {.content = Content::Copy,
         .argument = index,
         .size = size,
         .place = convention.place_on_stack(std::max(size, 1U), alignment)});
    return;
  }

  const std::size_t first = layout_.arguments.size();
  cut(argument.type, {.content = content_of(argument), .argument = index}, layout_.arguments);
  const ir::Type& type = context_.module.types[argument.type];
  const bool is_wide = type.kind == ir::TypeKind::Integer && type.bits == 128;
  for (std::size_t at = first; at < layout_.arguments.size(); ++at) {
    Piece& piece = layout_.arguments[at];
    piece.place = convention.place_argument(
        piece.kind,
        {.is_nest = attributes.has(Attribute::Nest) && type.kind == ir::TypeKind::Pointer,
         .begins_pair = is_wide && at == first,
         .ends_pair = is_wide && at != first});
  }
}

const CallLayout& CallLowering::lay_out(const CallDescription& description) {
  Convention convention(description.convention);
  layout_.arguments.clear();
  layout_.results.clear();
  layout_.has_result_in_memory = false;

  cut(description.result.type, {.content = content_of(description.result)}, layout_.results);
  for (Piece& piece : layout_.results) {
    piece.place.reg = convention.place_result(piece.kind);
    layout_.has_result_in_memory |= !piece.place.is_register();
  }
  if (layout_.has_result_in_memory) {
    convention = Convention(description.convention);
    layout_.results.clear();
    layout_.arguments.push_back(
        {.content = Content::ResultAddress, .place = convention.place_argument(Kind::I64)});
  }

  for (std::uint32_t index = 0; index < description.arguments.size(); ++index) {
    place_argument(description.arguments[index], index, convention);
  }
  layout_.stack_bytes = convention.stack_bytes();
  layout_.handover = convention.handover(description.is_variadic);
  layout_.callee_register = convention.callee_register(description.is_variadic);
  layout_.sse_count.reset();
  if (description.is_variadic) layout_.sse_count = convention.sse_arguments();
  return layout_;
}

void CallLowering::begin_function() {
  const ir::Module& module = context_.module;
  const ir::Global& global = module.globals[context_.function().global];
  const ir::AttributeList& attributes = module.attribute_lists[global.attributes];
  culprit_ = global.position;
  own_description_ = describe_function(global);
  own_layout_ = lay_out(own_description_);

  machine::Frame& frame = context_.out().frame;
  context_.out().handover = own_layout_.handover;
  frame.wants_frame_pointer = attributes.function.has(Attribute::FramePointer);
  // Our own calls take a `coldcc` callee for a C function. One that LLVM compiled asks for more.
  if (global.convention == ir::CallingConvention::Cold && is_exposed_[context_.function().global]) {
    frame.also_preserved = Convention::preserved_by_cold_callee();
    for (const Piece& piece : own_layout_.results) frame.also_preserved.remove(piece.place.reg);
  }

  for (const Piece& piece : own_layout_.arguments) {
    const ValueId parameter{piece.argument};
    if (piece.content == Content::ResultAddress) {
      context_.result_address = context_.add_virtual(Kind::I64, {});
    } else if (piece.content == Content::Copy) {
      const SlotId slot = context_.add_incoming_slot(piece.place.offset, piece.size, parameter);
      context_.values[parameter].recipe = {Recipe::Kind::Slot, slot.index};
    } else if (attributes.parameter(piece.argument).has(Attribute::StructReturn) &&
               own_layout_.results.empty() && !own_layout_.has_result_in_memory) {
      // Every return must give an `sret` address back, in whichever block it is.
      context_.values[parameter].is_exported = true;
      context_.result_address = context_.virtual_of(parameter);
    }
  }
}

void CallLowering::end_function() const {
  const machine::Function& function = context_.out();
  const auto destroys_rbp = [](const machine::Call& call) { return call.preserves_nothing; };
  if (has_frame_pointer(function.frame) && std::ranges::any_of(function.calls, destroys_rbp)) {
    throw Error(culprit_,
                "unsupported: a \"no_callee_saved_registers\" call in a function that needs a "
                "frame pointer");
  }
}

// A `tailcc` callee pops its arguments. If it ends in a tail call that has more or fewer, they take
// more or less of the stack than we reserved. Then this frame grows or shrinks during the call.
void CallLowering::make_room(ValueId call, const CallLayout& layout, bool is_jump) {
  machine::Frame& frame = context_.out().frame;
  const std::uint32_t popped = layout.handover.popped_bytes;
  if (is_jump) {
    const std::uint32_t own = own_layout_.handover.popped_bytes;
    if (popped > own) frame.tail_room = std::max(frame.tail_room, popped - own);
    return;
  }
  if (layout.stack_bytes + popped != 0) {
    context_.reserve_outgoing(std::max(layout.stack_bytes, popped), call);
  }
  frame.keeps_stack_pointer |= popped != 0;
  frame.is_dynamic |= popped != 0 && has_tailcc_stack_arguments_;
}

std::int32_t CallLowering::offset_in_tail_call(const CallLayout& layout, const Piece& piece) const {
  return static_cast<std::int32_t>(piece.place.offset + own_layout_.handover.popped_bytes -
                                   layout.handover.popped_bytes);
}

machine::Call CallLowering::machine_call(ValueId id, const CallLayout& layout, bool is_jump) {
  const ir::Module& module = context_.module;
  const ir::Function& function = context_.function();
  const ir::Call& call = function.call(id);
  machine::Call result{.handover = layout.handover, .convention = call.convention};
  result.preserves_nothing = ir::call_has(module, function, id, Attribute::PreservesNothing);
  make_room(id, layout, is_jump);
  context_.out().frame.may_resume_twice |=
      ir::call_has(module, function, id, Attribute::ReturnsTwice);

  if (context_.is_recorded(id)) {
    const ir::AttributeList& attributes = module.attribute_lists[call.attributes];
    result.has_record = true;
    result.flags = statepoint_flags(context_, id);
    result.id = call.is_statepoint ? call.id
                                   : attributes.statepoint_id.value_or(ir::default_deopt_bundle_id);
    result.patch_bytes = call.is_statepoint ? call.patch_bytes : attributes.patch_bytes.value_or(0);
  }
  // A sled stands in for the call, so the callee need not even exist.
  if (result.patch_bytes == 0) result.callee = symbol_to_call(context_, id);
  return result;
}

}  // namespace rootwalk::isel
