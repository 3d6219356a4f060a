#include "isel/calls.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <string>

#include "ir/input.h"

namespace rootwalk::isel {
namespace {

using ir::Attribute;
using ir::Intrinsic;
using Content = Piece::Content;

// A call passes a value as its own attributes say, or failing that, as the callee declares.
ir::Attributes merged(ir::Attributes own, const ir::Attributes& declared) {
  own.flags |= declared.flags;
  if (!own.pointee) own.pointee = declared.pointee;
  if (own.alignment == 0) own.alignment = declared.alignment;
  return own;
}

Content content_of(const Passed& value) {
  if (value.attributes.has(Attribute::SignExt)) return Content::SignedPart;
  return value.attributes.has(Attribute::ZeroExt) ? Content::UnsignedPart : Content::Part;
}

// Absent for a call through a pointer.
machine::SymbolId symbol_to_call(Context& context, ValueId call) {
  const ir::GlobalId callee = ir::direct_callee(context.module, context.function(), call);
  if (!callee) return {};
  const ir::Global& global = context.module.globals[callee];
  if (global.intrinsic == Intrinsic::None) return context.symbol_of(callee);
  if (global.intrinsic == Intrinsic::Deoptimize) return context.library_symbol("__llvm_deoptimize");
  if (global.intrinsic == Intrinsic::ObjectiveC) {
    std::string name = global.name.substr(global.name.find("objc"));
    std::ranges::replace(name, '.', '_');
    return context.library_symbol(name);
  }
  throw Error(context[call].position, "unsupported: a statepoint that wraps an intrinsic");
}

// The runtime's own functions know when to let a collection go ahead.
bool calls_collector(const Context& context, ValueId call) {
  const ir::GlobalId callee = ir::direct_callee(context.module, context.function(), call);
  if (!callee) return false;
  const ir::Global& global = context.module.globals[callee];
  return global.name.starts_with("rw_") || global.name == "__llvm_deoptimize" ||
         global.intrinsic == Intrinsic::Deoptimize;
}

// A patchpoint's target is a function's symbol or a number, and is not called if it is null.
void set_target(Context& context, ValueId id, ValueId target, machine::Call& call) {
  const Position position = context[id].position;
  const Recipe recipe = context.is_constant(target) ? context.recipe_of(target) : Recipe{};
  if (recipe.kind == Recipe::Kind::Symbol && recipe.value == 0) {
    call.callee = {recipe.id};
  } else if (recipe.kind == Recipe::Kind::Number) {
    call.target = recipe.value;
  } else {
    throw Error(position, "unsupported: a patchpoint whose target is no function and no number");
  }
  if ((call.callee || call.target != 0) && call.patch_bytes < machine::patchpoint_call_bytes) {
    throw Error(position, fmt::format("a patchpoint needs at least {} bytes to call its target",
                                      machine::patchpoint_call_bytes));
  }
}

// Completes the machine call for `llvm.experimental.stackmap` or `patchpoint`.
void describe_plain_record(Context& context, ValueId id, Intrinsic intrinsic, machine::Call& call) {
  const std::span<const ValueId> arguments = context.function().call_operands(id).arguments;
  call.id = context.module.constants[arguments[0]].low;
  call.patch_bytes = context.module.constants[arguments[1]].low;
  call.record_kind = intrinsic == Intrinsic::StackMap ? machine::RecordKind::StackMap
                                                      : machine::RecordKind::PatchPoint;
  if (intrinsic == Intrinsic::PatchPoint) set_target(context, id, arguments[2], call);
  // LLVM gives such a function a frame pointer, and code that is patched in may count on that.
  context.out().frame.wants_frame_pointer = true;
}

}  // namespace

// Laying out a call.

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
                        ? convention.packed_lane_bits(type.count, types[type.element].bits)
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

void CallLowering::cut_arguments(CallLayout& layout) {
  const ir::Types& types = context_.module.types;
  std::uint64_t copied_bytes = 0;
  for (std::uint32_t index = 0; index < layout.description.arguments.size(); ++index) {
    const Passed& argument = layout.description.arguments[index];
    const ir::Attributes& attributes = argument.attributes;
    if (!attributes.has(Attribute::ByVal) || !attributes.pointee) {
      const ir::Type& type = types[argument.type];
      cut(argument.type,
          {.content = content_of(argument),
           .is_nest = attributes.has(Attribute::Nest) && type.kind == ir::TypeKind::Pointer,
           .is_in_pair = type.kind == ir::TypeKind::Integer && type.bits == 128,
           .argument = index},
          layout.arguments);
      continue;
    }
    const ir::Type& pointee = types[attributes.pointee];
    const std::uint32_t alignment =
        attributes.alignment != 0 ? attributes.alignment : pointee.alignment;
    copied_bytes += pointee.size + alignment;
    if (copied_bytes > limits::frame_bytes) {
      throw Error(culprit_,
                  fmt::format("`byval` arguments need more than the {} bytes that a frame may have",
                              limits::frame_bytes));
    }
    layout.arguments.push_back({.content = Content::Copy,
                                .argument = index,
                                .size = static_cast<std::uint32_t>(pointee.size),
                                .alignment = alignment});
  }
}

// Works out the rest of a layout from its description.
void CallLowering::lay_out(CallLayout& layout) {
  layout.arguments.clear();
  layout.results.clear();
  layout.handover = {};

  const Passed& result = layout.description.result;
  cut(result.type, {.content = content_of(result)}, layout.results);
  layout.has_result_in_memory = !convention.place_results(context_, layout);
  if (layout.has_result_in_memory) {
    layout.results.clear();
    layout.arguments.push_back({.content = Content::ResultAddress});
  }

  cut_arguments(layout);
  convention.place_arguments(context_, layout);
}

// The callee's side.

CallLowering::CallLowering(Context& context, const Convention& convention)
    : convention(convention), context_(context) {
  for (const ir::Global& global : context.module.globals) {
    if (global.convention != ir::CallingConvention::Tail) continue;
    lay_out_function(global);
    has_tailcc_stack_arguments_ |= own_layout_.stack_bytes > 0;
  }
}

void describe_function(const ir::Module& module, const ir::Global& function,
                       CallDescription& description) {
  const ir::Type& signature = module.types[function.type];
  const ir::AttributeList& attributes = module.attribute_lists[function.attributes];
  description.result = {signature.element, attributes.result};
  description.is_variadic = signature.variadic;
  description.convention = function.convention;
  description.arguments.clear();
  for (std::size_t index = 0; index < signature.members.size(); ++index) {
    description.arguments.push_back({signature.members[index], attributes.parameter(index)});
  }
}

void CallLowering::lay_out_function(const ir::Global& function) {
  describe_function(context_.module, function, own_layout_.description);
  culprit_ = function.position;
  lay_out(own_layout_);
  // A number that the convention adds to the arguments is no parameter of the IR function.
  std::erase_if(own_layout_.arguments,
                [](const Piece& piece) { return piece.content == Content::Number; });
}

void CallLowering::begin_function() {
  const ir::Global& global = context_.module.globals[context_.function().global];
  const ir::AttributeList& attributes = context_.module.attribute_lists[global.attributes];
  lay_out_function(global);
  context_.out().handover = own_layout_.handover;
  context_.out().frame.wants_frame_pointer = attributes.function.has(Attribute::FramePointer);

  for (const Piece& piece : own_layout_.arguments) {
    const ValueId parameter{piece.argument};
    if (piece.content == Content::ResultAddress) {
      context_.result_address = context_.add_virtual(Kind::I64, {});
    } else if (piece.content == Content::Copy) {
      const SlotId slot = context_.add_incoming_slot(piece.offset, piece.size, parameter);
      context_.values[parameter].recipe = {Recipe::Kind::Slot, slot.index};
    } else if (attributes.parameter(piece.argument).has(Attribute::StructReturn) &&
               own_layout_.results.empty() && !own_layout_.has_result_in_memory) {
      // Every return must give an `sret` address back, in whichever block it is.
      context_.values[parameter].is_exported = true;
      context_.result_address = context_.virtual_of(parameter);
    }
  }
}

// The caller's side.

const CallLayout& CallLowering::lay_out_call(ValueId id) {
  const ir::Module& module = context_.module;
  const ir::Function& function = context_.function();
  const ir::Call& call = function.call(id);
  const ir::Type& signature = module.types[call.signature];
  const ir::AttributeList& own = module.attribute_lists[call.attributes];
  const ir::AttributeList& declared =
      module.attribute_lists[ir::declared_attributes(module, function, id)];

  CallDescription& description = layout_.description;
  description.result = {signature.element, merged(own.result, declared.result)};
  description.is_variadic = signature.variadic;
  description.convention = call.convention;
  description.arguments.clear();
  for (const ValueId argument : function.call_operands(id).arguments) {
    const std::size_t index = description.arguments.size();
    description.arguments.push_back(
        {context_.type_id_of(argument), merged(own.parameter(index), declared.parameter(index))});
  }
  // Whatever the intrinsic's type says, `__llvm_deoptimize` is not variadic and never returns.
  const Intrinsic intrinsic = ir::intrinsic_of(module, function, id);
  if (intrinsic == Intrinsic::Deoptimize) {
    description.result = {ir::types::void_type};
    description.is_variadic = false;
  } else if (ir::makes_plain_record(intrinsic)) {
    // The arguments that describe the record are not passed, as a value with no parts is not.
    const std::size_t described = intrinsic == Intrinsic::StackMap ? 2 : 4;
    std::fill_n(description.arguments.begin(), described, Passed{ir::types::void_type});
    description.is_variadic = false;
  }
  lay_out(layout_);
  return layout_;
}

// A convention may have a `tailcc` callee pop its stack arguments. Say that we pass it 8 bytes, and
// it jumps to a function that takes 24. While that runs, the bottom of this frame is 16 bytes lower
// than it was at the call. So if the module has any such arguments, our frame counts as one that
// grows.
void CallLowering::make_room(ValueId call, const CallLayout& layout, bool is_jump) {
  machine::Frame& frame = context_.out().frame;
  const std::uint32_t popped = layout.handover.popped_bytes;
  if (is_jump) {
    const std::uint32_t own = own_layout_.handover.popped_bytes;
    if (popped > own) frame.tail_room = std::max(frame.tail_room, popped - own);
    return;
  }
  const std::uint32_t bytes = std::max(layout.stack_bytes, popped);
  if (bytes != 0) context_.reserve_outgoing(align_up(bytes, convention.stack_alignment), call);
  frame.keeps_stack_pointer |= popped != 0;
  frame.is_dynamic |= popped != 0 && has_tailcc_stack_arguments_;
}

std::int32_t CallLowering::offset_in_tail_call(const CallLayout& layout, const Piece& piece) const {
  return static_cast<std::int32_t>(piece.offset + own_layout_.handover.popped_bytes -
                                   layout.handover.popped_bytes);
}

machine::Call CallLowering::machine_call(ValueId id, const CallLayout& layout, bool is_jump) {
  const ir::Module& module = context_.module;
  const ir::Function& function = context_.function();
  const ir::Call& call = function.call(id);
  machine::Call result{
      .preserves_nothing = ir::call_has(module, function, id, Attribute::PreservesNothing),
      .handover = layout.handover,
      .convention = call.convention};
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
    if (const Intrinsic intrinsic = ir::intrinsic_of(module, function, id);
        ir::makes_plain_record(intrinsic)) {
      describe_plain_record(context_, id, intrinsic, result);
      return result;
    }
  }
  // If nops stand in for the call, the callee need not even exist.
  if (result.patch_bytes == 0) result.callee = symbol_to_call(context_, id);
  if (is_transition(context_, id) && result.patch_bytes == 0 && !calls_collector(context_, id)) {
    if (const auto description = convention.describe_for_trampoline(layout)) {
      result.trampoline = context_.library_symbol(convention.trampoline);
      context_.out().symbols[result.trampoline].is_weak = true;
      result.for_trampoline = *description;
    }
  }
  return result;
}

// Calls that are not made.

namespace {

struct LibraryFunction {
  std::string_view name;
  Intrinsic intrinsic;
  ir::TypeId type;  // Of its result and of each parameter.
  unsigned parameter_count = 1;
};

constexpr std::array<LibraryFunction, 9> inlined_functions = {{
    {"abs", Intrinsic::Abs, ir::types::i32},
    {"labs", Intrinsic::Abs, ir::types::i64},
    {"llabs", Intrinsic::Abs, ir::types::i64},
    {"fabs", Intrinsic::Fabs, ir::types::f64},
    {"fabsf", Intrinsic::Fabs, ir::types::f32},
    {"sqrt", Intrinsic::Sqrt, ir::types::f64},
    {"sqrtf", Intrinsic::Sqrt, ir::types::f32},
    {"copysign", Intrinsic::CopySign, ir::types::f64, 2},
    {"copysignf", Intrinsic::CopySign, ir::types::f32, 2},
}};

// The callee has the known function's name and result, but a program may mean its own by that name.
bool can_inline(const Context& context, ValueId call, const ir::Global& callee,
                const LibraryFunction& known) {
  const ir::Module& module = context.module;
  const ir::Call& details = context.function().call(call);
  const ir::Type& signature = module.types[details.signature];
  if (signature.members != std::vector(known.parameter_count, known.type) || signature.variadic ||
      ir::call_has(module, context.function(), call, Attribute::NoBuiltin)) {
    return false;
  }
  // The library's `sqrt` sets errno for a negative number, unless the program says otherwise.
  const auto may_write = [&](ir::AttributeListId list) {
    const ir::Access access = module.attribute_lists[list].function.memory.other;
    return access == ir::Access::Write || access == ir::Access::ReadWrite;
  };
  return known.intrinsic != Intrinsic::Sqrt || !may_write(callee.attributes) ||
         !may_write(details.attributes);
}

}  // namespace

Intrinsic inline_operation(const Context& context, ValueId call) {
  const ir::GlobalId id = ir::direct_callee(context.module, context.function(), call);
  if (!id || context.is_recorded(call)) return Intrinsic::None;
  const ir::Global& callee = context.module.globals[id];
  if (callee.body) return Intrinsic::None;
  if (callee.intrinsic != Intrinsic::None) {
    const bool stays_a_call = info(callee.intrinsic).kind == ir::IntrinsicKind::Call;
    return stays_a_call ? Intrinsic::None : callee.intrinsic;
  }
  for (const LibraryFunction& known : inlined_functions) {
    if (context[call].type != known.type || callee.name != known.name) continue;
    if (can_inline(context, call, callee, known)) return known.intrinsic;
  }
  return Intrinsic::None;
}

}  // namespace rootwalk::isel
