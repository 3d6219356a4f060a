#include "isel/calls/lowering.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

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
    case ir::Intrinsic::ObjectiveC:
      return context.library_symbol("objc_" + global.name.substr(global.name.rfind('.') + 1));
    default:
      throw Error(context[call].position, "unsupported: a statepoint that wraps an intrinsic");
  }
}

}  // namespace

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

// A struct or array is passed member by member, and a vector of ordinary lanes 16 bytes at a time.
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

  const unsigned bits = parts.front().bits;
  const bool is_packed = type.kind == ir::TypeKind::Vector && type.count > 1 &&
                         parts.size() == type.count && bits >= 8 && std::has_single_bit(bits);
  const std::uint32_t each = is_packed ? bits_of(Kind::Bytes16) / bits : 1;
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
      throw Error(context_.module.globals[context_.function().global].position,
                  fmt::format("`byval` arguments need more than the {} bytes that a frame may have",
                              limits::frame_bytes));
    }
    const auto size = static_cast<std::uint32_t>(pointee.size);
    layout_.arguments.push_back({.content = Content::Copy,
                                 .argument = index,
                                 .size = size,
                                 .place = convention.place_on_stack(size, alignment)});
    return;
  }

  const std::size_t first = layout_.arguments.size();
  cut(argument.type, {.content = content_of(argument), .argument = index}, layout_.arguments);
  const ir::Type& type = context_.module.types[argument.type];
  const bool is_wide = type.kind == ir::TypeKind::Integer && type.bits > 64;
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
  Convention convention;
  layout_.arguments.clear();
  layout_.results.clear();
  layout_.has_result_in_memory = false;

  cut(description.result.type, {.content = content_of(description.result)}, layout_.results);
  for (Piece& piece : layout_.results) {
    piece.place.reg = convention.place_result(piece.kind);
    layout_.has_result_in_memory |= !piece.place.is_register();
  }
  if (layout_.has_result_in_memory) {
    layout_.results.clear();
    layout_.arguments.push_back(
        {.content = Content::ResultAddress, .place = convention.place_argument(Kind::I64)});
  }

  for (std::uint32_t index = 0; index < description.arguments.size(); ++index) {
    place_argument(description.arguments[index], index, convention);
  }
  layout_.stack_bytes = convention.stack_bytes();
  layout_.callee_register = convention.callee_register(description.is_variadic);
  layout_.sse_count.reset();
  if (description.is_variadic) layout_.sse_count = convention.sse_arguments();
  return layout_;
}

void CallLowering::begin_function() {
  const ir::Module& module = context_.module;
  const ir::Global& global = module.globals[context_.function().global];
  const ir::Type& signature = module.types[global.type];
  const ir::AttributeList& attributes = module.attribute_lists[global.attributes];
  own_description_.result = {signature.element, attributes.result};
  own_description_.arguments.clear();
  for (std::size_t index = 0; index < signature.members.size(); ++index) {
    own_description_.arguments.push_back({signature.members[index], attributes.parameter(index)});
  }
  own_layout_ = lay_out(own_description_);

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

machine::Call CallLowering::machine_call(ValueId id) {
  const ir::Module& module = context_.module;
  const ir::Function& function = context_.function();
  const ir::Call& call = function.call(id);
  machine::Call result{.convention = call.convention};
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
